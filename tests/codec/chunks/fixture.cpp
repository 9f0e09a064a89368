#include "codec/chunks/fixture.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <random>

#include "core/os.hpp"

namespace framewell::test {

Bytes joined(Bytes first, const Bytes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Bytes textured(Texture texture, std::int64_t size, unsigned seed) {
  std::minstd_rand random(seed);
  const auto below = [&](std::int64_t end) {
    return static_cast<std::int64_t>(random() >> 4) % end;
  };
  Bytes bytes(size);
  auto* to = reinterpret_cast<std::uint8_t*>(bytes.data());
  for (std::int64_t at = 0; at < size && texture != Texture::zeros;) {
    if (texture == Texture::patchwork) {
      const std::int64_t length = std::min(size - at, 1 + below(1 << below(18)));
      std::memcpy(to + at, textured(textures[below(5)], length, random()).data(), length);
      at += length;
    } else if (texture == Texture::repeats && at > 0 && below(4) == 0) {
      const std::int64_t back = 1 + below(std::min(at, std::int64_t{1} << below(20)));
      for (const std::int64_t end = std::min(size, at + below(1 << below(10))); at < end; ++at) {
        to[at] = to[at - back];
      }
    } else {
      to[at] =
          texture == Texture::alternating ? at % 2 : below(texture == Texture::noise ? 256 : 11);
      ++at;
    }
  }
  return bytes;
}

Bytes printed_by(const std::string& command, const Bytes& input) {
  const TempFolder folder;
  folder.write("in", {reinterpret_cast<const char*>(input.data()), input.size()});
  const std::string line = "cd '" + folder.path().string() + "' && IN=in && (" + command + ") >out";
  EXPECT_EQ(std::system(line.c_str()), 0) << command;
  const std::string output = os::read_file(folder.path() / "out", 1 << 30, ErrorCode::io);
  const auto bytes = std::as_bytes(std::span(output));
  return {bytes.begin(), bytes.end()};
}

void Chunks::SetUp() {
  try {
    runtime.emplace(RuntimeOptions{.devices = std::get<std::string>(GetParam())});
  } catch (const Error& error) {
    if (error.code() != ErrorCode::device_unavailable) throw;
    return skip_without_gpu(error.what());
  }
  packer.emplace(*runtime);
}

std::vector<Bytes> Chunks::pack_all(const std::vector<Bytes>& contents,
                                    const PackOptions& options) const {
  std::vector<Bytes> records(contents.size());
  std::vector<PackItem> items;
  for (std::size_t i = 0; i < contents.size(); ++i) {
    records[i].resize(packed_bound(std::ssize(contents[i]), options));
    items.push_back(
        {.bytes = view_of(contents[i]), .output = {records[i].data(), std::ssize(records[i])}});
  }
  const PackResult result = packer->pack(items, options).wait();
  for (std::size_t i = 0; i < contents.size(); ++i) {
    EXPECT_LE(result.items[i].bytes, std::ssize(records[i]));
    records[i].resize(result.items[i].bytes);
  }
  return records;
}

PackResult Chunks::unpack_all(const std::vector<Bytes>& records, std::int64_t room,
                              std::vector<Bytes>& contents) const {
  const Bytes fence(17, std::byte{0xA5});
  contents.assign(records.size(), joined(joined(fence, Bytes(room)), fence));
  std::vector<UnpackItem> items;
  items.reserve(records.size());
  for (std::size_t i = 0; i < records.size(); ++i) {
    items.push_back({.record = view_of(records[i]), .bytes = {&contents[i][fence.size()], room}});
  }
  PackResult result = packer->unpack(items).wait();
  for (std::size_t i = 0; i < records.size(); ++i) {
    const auto begin = contents[i].begin() + std::ssize(fence);
    EXPECT_EQ(Bytes(contents[i].begin(), begin), fence);
    EXPECT_EQ(Bytes(begin + room, contents[i].end()), fence);
    contents[i] = Bytes(begin, begin + result.items[i].bytes);
  }
  return result;
}

INSTANTIATE_TEST_SUITE_P(On, Chunks,
                         testing::Combine(testing::Values("cpu", "cuda"),
                                          testing::Values(Codec::lz4, Codec::zstd)),
                         [](const auto& tested) {
                           return std::get<std::string>(tested.param) + "_" +
                                  std::string(to_string(std::get<Codec>(tested.param)));
                         });

}  // namespace framewell::test
