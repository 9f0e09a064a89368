// Times the frame codec on raw I420 frames, for lossless.py. Each figure is a median, and the round
// trip is checked first.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iterator>
#include <vector>

#include <framewell/pack.hpp>
#include <framewell/runtime.hpp>

namespace {

namespace fw = framewell;
using Clock = std::chrono::steady_clock;

struct Times {
  double codec_ms = 0;  ///< By events on a GPU.
  double wall_ms = 0;   ///< From the call until wait() returns.
};

template <typename Start>
Times median_times(int repeats, const Start& start) {
  std::vector<double> codec;
  std::vector<double> wall;
  for (int turn = 0; turn < repeats; ++turn) {
    const auto begin = Clock::now();
    codec.push_back(start(turn).wait().codec_ms);
    wall.push_back(std::chrono::duration<double, std::milli>(Clock::now() - begin).count());
  }
  std::ranges::sort(codec);
  std::ranges::sort(wall);
  return {codec[repeats / 2], wall[repeats / 2]};
}

/// Memory of the runtime's, as a frame whose rows need no padding.
fw::Frame blank_memory(const fw::Runtime& runtime, std::int64_t bytes) {
  constexpr int width = 16384;
  constexpr int row_bytes = 4 * width;
  const std::vector<std::byte> zeros(bytes + row_bytes);
  const int rows = static_cast<int>(bytes / row_bytes + 1);
  return runtime.upload(fw::Frame({fw::PixelFormat::rgba, width, rows, {{{zeros.data()}}}}));
}

fw::OutputFrame output_of(const fw::FrameView& view) {
  fw::OutputFrame output{view.format, view.width, view.height, {}, view.location};
  for (std::size_t i = 0; i < view.planes.size(); ++i) {
    output.planes[i] = {const_cast<void*>(view.planes[i].data), view.planes[i].pitch};
  }
  return output;
}

void run(const std::string& device, const std::string& file, fw::FrameView view, bool predict) {
  std::ifstream stream(file, std::ios::binary);
  const std::string contents{std::istreambuf_iterator<char>(stream), {}};
  const std::int64_t frame_bytes = std::int64_t{view.width} * view.height * 3 / 2;
  const std::int64_t bound = fw::packed_bound(view);
  const std::string blank(frame_bytes, 0);
  const fw::Runtime runtime({.devices = device});
  const fw::Packer packer(runtime, {.threads = 1});

  std::vector<fw::PackItem> packing;
  std::vector<fw::UnpackItem> unpacking;
  std::vector<fw::Frame> rooms;
  std::vector<fw::Frame> restored;
  for (std::int64_t at = 0; at + frame_bytes <= std::ssize(contents); at += frame_bytes) {
    const fw::Frame previous = predict && at > 0 ? packing.back().frame : fw::Frame();
    const fw::FrameView room = rooms.emplace_back(blank_memory(runtime, bound)).view();
    view.planes[0].data = blank.data();
    restored.push_back(runtime.upload(fw::Frame(view)));
    view.planes[0].data = &contents[at];
    packing.push_back({.frame = runtime.upload(fw::Frame(view)),
                       .previous = previous,
                       .output = {const_cast<void*>(room.planes[0].data), bound, room.location}});
    unpacking.push_back({.record = {room.planes[0].data, bound, room.location},
                         .previous = previous,
                         .frame = output_of(restored.back().view())});
    rooms.back().wait();
    restored.back().wait();
  }
  if (packing.empty()) throw std::runtime_error(file + " holds no whole frame");

  std::int64_t packed_bytes = 0;
  for (const fw::PackOutcome& item : packer.pack(packing).wait().items) packed_bytes += item.bytes;
  const fw::UnpackOptions known{fw::Codec::frame};
  const fw::PackResult first = packer.unpack(unpacking, known).wait();
  for (std::size_t i = 0; i < restored.size(); ++i) {
    // By way of another codec, so that a fault of the frame codec cannot hide itself.
    const auto record = packer.pack_frame(restored[i], {fw::Codec::lz4});
    const auto bytes = packer.unpack_bytes({record.data(), std::ssize(record)});
    const auto original = std::as_bytes(std::span(contents)).subspan(i * frame_bytes, frame_bytes);
    if (first.items[i].error || !std::ranges::equal(bytes, original)) {
      throw std::runtime_error(fmt::format("frame {} did not come back", i));
    }
  }

  const int repeats = first.on_gpu ? 21 : 3;
  const int count = static_cast<int>(packing.size());
  const auto print = [](const char* name, const Times& times) {
    fmt::print(R"(, "{0}_ms": {1}, "{0}_wall_ms": {2})", name, times.codec_ms, times.wall_ms);
  };
  fmt::print(R"({{"bytes": {}, "packed_bytes": {})", count * frame_bytes, packed_bytes);
  print("pack", median_times(repeats, [&](int) { return packer.pack(packing); }));
  print("unpack", median_times(repeats, [&](int) { return packer.unpack(unpacking, known); }));
  print("pack_one", median_times(count, [&](int i) { return packer.pack({&packing[i], 1}); }));
  print("unpack_one", median_times(count, [&](int i) {
          return packer.unpack({&unpacking[i], 1}, known);
        }));
  fmt::print("}}\n");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() < 4) throw std::runtime_error("give DEVICE FILE WIDTH HEIGHT [predict]");
    run(words[0], words[1], {fw::PixelFormat::i420, std::stoi(words[2]), std::stoi(words[3])},
        words.size() > 4);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
