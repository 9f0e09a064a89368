#include <malloc.h>

#include <cstring>
#include <utility>

#include <framewell/limits.hpp>

#include "codec/chunks/fixture.hpp"
#include "core/os.hpp"
#include "engine/runtime_impl.hpp"

namespace framewell::test {
namespace {

std::int64_t promised_for(std::int64_t bytes) { return bytes + bytes / 100 + 256; }

std::size_t heap_bytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

TEST(ChunksBound, IsWithinOnePercentAnd256BytesAtAnyChunkSize) {
  for (const Codec codec : {Codec::lz4, Codec::zstd}) {
    for (const std::int64_t chunk : {4096, 4097, 65536, 131073, 4 << 20}) {
      for (const std::int64_t bytes : {std::int64_t{0}, std::int64_t{1}, chunk, chunk + 1,
                                       1000 * chunk + 1, limits::pack_bytes}) {
        EXPECT_LE(packed_bound(bytes, {codec, true, chunk}), promised_for(bytes)) << chunk;
      }
    }
  }
}

TEST_P(Chunks, RunOnTheGpuWhereNvcompIsInstalled) {
  std::vector<Bytes> contents{textured(Texture::repeats, 9000)};
  const PackResult result = unpack_all(pack_all(contents, {codec()}), 9000, contents);
  const bool has_gpu = runtime->devices()[0].gpu >= 0;
  // Only now, or the packer would find it loaded wherever it looked.
  try {
    if (has_gpu) os::open_library("libnvcomp.so.5", ErrorCode::device_unavailable);
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  EXPECT_EQ(result.on_gpu, has_gpu);
}

TEST_P(Chunks, OfAnyTextureAndSizeAreReadOnEitherDevice) {
  for (const std::int64_t chunk : {4096, 5001, 65536, 131073, 4 << 20}) {
    const std::int64_t most = std::min<std::int64_t>(2 * chunk + 13, 300'000);
    std::vector<Bytes> contents;
    for (const Texture texture : textures) {
      const Bytes whole = textured(texture, most, chunk);
      for (const std::int64_t size : {most, std::int64_t{0}, std::int64_t{1}, std::int64_t{12},
                                      std::int64_t{33}, chunk - 1, chunk, chunk + 1}) {
        if (size <= most) contents.emplace_back(whole.begin(), whole.begin() + size);
      }
    }
    const std::vector<Bytes> records = pack_all(contents, in_chunks_of(chunk));
    std::vector<Bytes> from_cpu, restored;
    for (std::size_t i = 0; i < records.size(); ++i) {
      EXPECT_LE(std::ssize(records[i]), promised_for(std::ssize(contents[i])));
      EXPECT_EQ(records[i].size() % 16, 0U);
      EXPECT_TRUE(cpu.unpack_bytes(view_of(records[i])) == contents[i]) << chunk << ' ' << i;
      from_cpu.push_back(cpu.pack_bytes(view_of(contents[i]), in_chunks_of(chunk)));
    }
    for (const auto* batch : {&records, &std::as_const(from_cpu)}) {
      unpack_all(*batch, most, restored);
      EXPECT_TRUE(restored == contents) << chunk;
    }
  }
}

TEST_P(Chunks, ThatRepeatShrink) {
  EXPECT_LT(packer->pack_bytes(view_of(textured(Texture::alternating, 200'000)), {codec()}).size(),
            2000U);
}

TEST_P(Chunks, OfDifferentSizesShareABatch) {
  const Bytes contents = textured(Texture::patchwork, 150'000);
  std::vector<Bytes> records, restored;
  for (const std::int64_t chunk : {4096, 1 << 20, 70'001}) {
    records.push_back(packer->pack_bytes(view_of(contents), in_chunks_of(chunk)));
  }
  unpack_all(records, std::ssize(contents), restored);
  EXPECT_TRUE(restored == std::vector(3, contents));
}

// Together these are more than any GPU takes at once.
TEST_P(Chunks, InTheirThousandsKeepTheirOrder) {
  const Bytes piece = textured(Texture::patchwork, 500'009);
  std::vector<Bytes> contents(4), restored;
  for (int i = 0; i < 56; ++i) {
    Bytes& into = contents[i % 7 == 0 ? 0 : 2 + i % 2];
    into.insert(into.end(), piece.begin() + i, piece.end());
  }
  const std::vector<Bytes> records = pack_all(contents, in_chunks_of(4096));
  unpack_all(records, 24 * std::ssize(piece), restored);
  for (std::size_t i = 0; i < records.size(); ++i) {
    EXPECT_TRUE(same(restored[i], contents[i])) << i;
    EXPECT_TRUE(same(cpu.unpack_bytes(view_of(records[i])), contents[i])) << i;
  }
}

TEST_P(Chunks, ComeFromAndGoToAnyAddressInTheDevicesMemory) {
  const std::int64_t size = 20'001, bound = packed_bound(size, in_chunks_of(4096));
  const Bytes contents = joined(textured(Texture::repeats, 12'000), textured(Texture::noise, 9000));
  const std::shared_ptr<Device> device = Runtime::Impl::of(*runtime).hardware.best();
  const std::int64_t whole = std::ssize(contents);
  const Buffer source = device->allocate(whole, {"test"}),
               target = device->allocate(whole, {"test"}),
               record = device->allocate(bound, {"test"});
  const std::unique_ptr<Stream> stream = device->make_stream();
  const Location there{device->gpu(), stream->handle()};
  stream->copy(source.data(), contents.data(), whole);
  for (const std::int64_t from : {0, 1, 2, 3, 4, 9}) {
    const std::int64_t to = 11 - from;
    Bytes expected(whole), found(whole);
    stream->copy(target.data(), expected.data(), whole);
    const PackItem pack{.bytes = {source.data() + from, size, there},
                        .output = {record.data(), bound, there}};
    const UnpackItem unpack{.record = {record.data(), bound, there},
                            .bytes = {target.data() + to, size, there}};
    const PackJob packing = packer->pack({&pack, 1}, in_chunks_of(4096));
    const PackJob unpacking = packer->unpack({&unpack, 1});
    stream->copy(found.data(), target.data(), whole);
    stream->finish();
    std::memcpy(&expected[to], &contents[from], size);
    EXPECT_TRUE(same(found, expected)) << from;
  }
}

TEST_P(Chunks, AreReadFromAnyAddressInHostMemory) {
  const Bytes contents = textured(Texture::repeats, 9000);
  const Bytes shifted = joined(Bytes(3), packer->pack_bytes(view_of(contents), in_chunks_of(4096)));
  EXPECT_TRUE(packer->unpack_bytes({&shifted[3], std::ssize(shifted) - 3}) == contents);
}

TEST_P(Chunks, InALoopTakeNoMoreMemory) {
  const Bytes contents = textured(Texture::repeats, 9000);
  const auto allocations_after = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const Bytes record = packer->pack_bytes(view_of(contents), {codec()});
      EXPECT_TRUE(same(packer->unpack_bytes(view_of(record)), contents));
    }
    const MemoryReport memory = runtime->memory();
    return memory.host.allocations + memory.pinned.allocations + memory.gpu.allocations;
  };
  const std::int64_t warm = allocations_after(3);
  const std::size_t heap = heap_bytes();
  EXPECT_EQ(allocations_after(100), warm);
  EXPECT_LT(heap_bytes(), heap + (256 << 10));
}

// It takes 9 GB of the host's memory. Run it with --gtest_also_run_disabled_tests.
TEST_P(Chunks, DISABLED_PastFourGibibytesPackedAreExact) {
  const Bytes piece =
      joined(textured(Texture::noise, 5'000'000), textured(Texture::repeats, 99'991));
  const std::int64_t size = 880 * std::ssize(piece), bound = packed_bound(size, {codec()});
  const auto contents = std::make_unique_for_overwrite<std::byte[]>(size);
  const auto record = std::make_unique_for_overwrite<std::byte[]>(bound);
  for (std::int64_t at = 0; at < size; at += std::ssize(piece)) {
    std::memcpy(&contents[at], piece.data(), piece.size());
  }
  const PackItem pack{.bytes = {contents.get(), size}, .output = {record.get(), bound}};
  const std::int64_t packed = packer->pack({&pack, 1}, {codec()}).wait().items[0].bytes;
  EXPECT_GT(packed, std::int64_t{1} << 32);
  EXPECT_LT(packed, size);

  std::memset(contents.get(), 0, size);
  const UnpackItem unpack{.record = {record.get(), packed}, .bytes = {contents.get(), size}};
  EXPECT_EQ(packer->unpack({&unpack, 1}).wait().items[0].bytes, size);
  for (std::int64_t at = 0; at < size; at += std::ssize(piece)) {
    ASSERT_EQ(std::memcmp(&contents[at], piece.data(), piece.size()), 0) << at;
  }
}

}  // namespace
}  // namespace framewell::test
