#include "device/device_suite.hpp"

#include <cstring>
#include <random>
#include <thread>

#include "core/frame_event.hpp"
#include "core/shape.hpp"

namespace framewell::test {

using Bytes = std::vector<std::byte>;

Bytes noise(std::size_t size, unsigned seed) {
  Bytes bytes(round_up(static_cast<std::int64_t>(size), 8));
  std::mt19937_64 random(seed);
  for (std::size_t at = 0; at < size; at += 8) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[at], &word, 8);
  }
  bytes.resize(size);
  return bytes;
}

Bytes pixels_of(const Frame& frame) {
  const FrameView& view = frame.view();
  Bytes pixels;
  for (int plane = 0; plane < layout_of(view.format).planes; ++plane) {
    const PlaneSize size = plane_size(view, plane);
    for (int row = 0; row < size.rows; ++row) {
      const auto* start =
          static_cast<const std::byte*>(view.planes[plane].data) + row * view.planes[plane].pitch;
      pixels.insert(pixels.end(), start, start + size.row_bytes);
    }
  }
  return pixels;
}

void DeviceSuite::SetUp() {
  try {
    device = GetParam()(ledger);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::device_unavailable) throw;
    return skip_without_gpu(error.what());
  }
  stream = device->make_stream();
  transfer = std::make_unique<Transfer>(device, "camera");
}

void DeviceSuite::TearDown() {
  const std::weak_ptr<Device> watched = device;
  transfer.reset();
  stream.reset();
  device.reset();
  EXPECT_TRUE(watched.expired());
  EXPECT_EQ(bytes_held(*ledger), 0);
}

Buffer DeviceSuite::put(const Bytes& bytes) {
  Buffer buffer = device->allocate(std::ssize(bytes), {"test"});
  stream->copy(buffer.data(), bytes.data(), buffer.size());
  stream->finish();
  return buffer;
}

Bytes DeviceSuite::read(const Frame& frame) { return pixels_of(transfer->to_host(frame)); }

Bytes DeviceSuite::read(const DeviceTensor& tensor) {
  Bytes bytes(checked_bytes(tensor.tensor.type(), tensor.tensor.shape()));
  if (tensor.ready) stream->wait(*tensor.ready);
  transfer->download(*stream, tensor.tensor.view().data, bytes);
  return bytes;
}

namespace {

/// Lays the planes out from `memory` with padded rows, bottom row first if `flipped`.
FrameView lay_out(FrameView view, const std::byte* memory, bool flipped) {
  for (int plane = 0; plane < layout_of(view.format).planes; ++plane) {
    const PlaneSize size = plane_size(view, plane);
    const std::int64_t pitch = round_up(size.row_bytes, 4) + 12;
    view.planes[plane] =
        flipped ? Plane{memory + (size.rows - 1) * pitch, -pitch} : Plane{memory, pitch};
    memory += pitch * size.rows;
  }
  return view;
}

TEST_P(DeviceSuite, BuffersAreAlignedCountedAndMovable) {
  Buffer first = device->allocate(1000, {"model", MemoryPurpose::weights});
  Buffer second = device->allocate_pinned(3, {"model", MemoryPurpose::staging});
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(first.data()) % 256, 0);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(second.data()) % 256, 0);
  const MemoryReport report = ledger->report();
  EXPECT_EQ(report.gpu.bytes, device->is_gpu() ? 1000 : 0);
  EXPECT_EQ(report.pinned.bytes, device->is_gpu() ? 3 : 0);
  EXPECT_EQ(report.accounts.at(0).gpu, device->gpu());

  first = std::move(second);
  EXPECT_EQ(first.size(), 3);
  EXPECT_EQ(bytes_held(*ledger), 3);
  EXPECT_EQ(device->allocate(0, {"model"}).data(), nullptr);
}

TEST_P(DeviceSuite, OutOfMemoryGivesTheFigures) {
  const Buffer held = device->allocate(3 << 20, {"other"});
  EXPECT_TRUE(fails(ErrorCode::out_of_memory,
                    "model needs 1073741824.0 MiB for weights, and Framewell holds 3.0 MiB", [&] {
                      device->allocate(std::int64_t{1} << 50, {"model", MemoryPurpose::weights});
                    }));
}

TEST_P(DeviceSuite, FramesOfEveryFormatAndPitchArriveWhole) {
  const Bytes memory = noise(5 << 20, 1);
  const Buffer device_memory = put(memory);
  for (int format = 0; format <= static_cast<int>(PixelFormat::gray_float32); ++format) {
    // The largest spans several chunks of staging, whose ends fall inside rows.
    for (const auto& [width, height] : {std::pair(1, 1), {33, 17}, {701, 563}}) {
      for (const bool flipped : {false, true}) {
        FrameView view{static_cast<PixelFormat>(format), width, height};
        view.rotation = 90;
        SCOPED_TRACE(testing::Message()
                     << to_string(view.format) << ' ' << width << ' ' << flipped);
        const Frame on_host(lay_out(view, memory.data(), flipped));
        view.location = on_device();
        for (const Frame& frame : {on_host, Frame(lay_out(view, device_memory.data(), flipped))}) {
          const Frame moved = transfer->to_device(frame, Loan::for_this_call);
          EXPECT_EQ(moved.view().location.gpu, device->gpu());
          EXPECT_EQ(moved.view().planes[0].pitch % 256, 0);
          EXPECT_EQ(moved.width(), height);
          ASSERT_TRUE(read(moved) == pixels_of(on_host));
        }
      }
    }
  }
}

TEST_P(DeviceSuite, TensorsOfAnyStridesArriveDense) {
  struct Case {
    Shape shape;
    Shape strides;
    std::int64_t first = 0;
  };
  const std::vector<Case> cases{{{}, {}},
                                {{0, 3}, {}},
                                {{3, 1, 4}, {4, 99, 1}},
                                {{5, 7}, {1, 5}},
                                {{4, 6}, {-6, -1}, 23},
                                {{4, 6}, {0, 2}},
                                {{2, 3}, {0, 0}},
                                {{2, 2, 2, 2, 2, 2, 2, 2}, {1, 2, 4, 8, 16, 32, 64, 128}},
                                {{3, 301, 299}, {1, 900, 3}},
                                {{301, 897}, {900, 1}}};
  const Bytes memory = noise(301 * 900 * 8, 2);
  const Buffer device_memory = put(memory);
  using enum DataType;
  for (const DataType type : {uint8, float16, float32, int64}) {
    for (const Case& item : cases) {
      SCOPED_TRACE(to_string(item.shape) + std::string(to_string(type)));
      const std::int64_t offset = item.first * size_of(type);
      const Tensor on_host({type, item.shape, &memory[offset], item.strides});
      const Tensor there(
          {type, item.shape, device_memory.data() + offset, item.strides, on_device()});
      Bytes expected(checked_bytes(type, item.shape));
      copy_dense(on_host, expected.data());
      for (const Loan loan : {Loan::for_this_call, Loan::until_released}) {
        ASSERT_TRUE(read(transfer->to_device(on_host, loan)) == expected);
        ASSERT_TRUE(read(transfer->to_device(there, loan)) == expected);
      }
    }
  }
}

TEST_P(DeviceSuite, CopiesOnlyWhereItMust) {
  const Bytes pixels = noise(64, 3);
  const auto memory = std::make_shared<Buffer>(put(pixels));
  const FrameView view = gray(8, 8, memory->data(), on_device());
  const auto start = [](const Frame& frame) { return frame.view().planes[0].data; };

  const Frame owned = transfer->to_device(Frame(view, memory), Loan::for_this_call);
  EXPECT_EQ(start(owned), memory->data());
  EXPECT_EQ(owned.owner(), memory);
  EXPECT_EQ(ready_event(owned) != nullptr, device->is_gpu());
  EXPECT_EQ(ready_event(transfer->to_device(owned, Loan::for_this_call)), ready_event(owned));
  EXPECT_EQ(start(transfer->to_device(Frame(view), Loan::until_released)), memory->data());
  const Tensor tensor({DataType::uint8, {64}, memory->data(), {}, on_device()}, memory);
  EXPECT_EQ(transfer->to_device(tensor, Loan::for_this_call).tensor.view().data, memory->data());
  EXPECT_EQ(allocations(*ledger), 1);

  EXPECT_NE(start(transfer->to_device(Frame(view), Loan::for_this_call)), memory->data());
  EXPECT_NE(start(transfer->copy(owned)), memory->data());
  EXPECT_EQ(read(transfer->copy(Frame(view, memory))), pixels);
}

TEST_P(DeviceSuite, ManyThreadsOverwriteTheirFramesOnReturn) {
  std::vector<std::jthread> threads;
  threads.reserve(2 * StagingRing::max_lanes);
  for (int thread = 0; thread < 2 * StagingRing::max_lanes; ++thread) {
    threads.emplace_back([&, thread] {
      constexpr int width = 1500;
      const int height = 100 * (thread + 1);
      Bytes pixels(static_cast<std::size_t>(width) * height);
      std::vector<Frame> frames;
      for (int index = 0; index < 4; ++index) {
        std::memset(pixels.data(), thread * 4 + index, pixels.size());
        frames.push_back(
            transfer->to_device(Frame(gray(width, height, pixels.data())), Loan::for_this_call));
      }
      for (int index = 0; index < 4; ++index) {
        std::memset(pixels.data(), thread * 4 + index, pixels.size());
        EXPECT_TRUE(read(frames[index]) == pixels);
      }
    });
  }
  threads.clear();
  EXPECT_LE(ledger->report().pinned.peak_bytes, StagingRing::max_lanes * 2 * Lane::chunk_bytes);
}

TEST_P(DeviceSuite, ASteadyLoadAllocatesNothing) {
  const Bytes pixels = noise(640 * 480, 4);
  const auto round = [&] {
    const Frame large = transfer->copy(Frame(gray(640, 480, pixels.data())));
    const Frame small = transfer->copy(Frame(gray(32, 24, pixels.data())));
    transfer->to_host(small);
    large.wait();
    read(transfer->to_device(Tensor({DataType::uint8, {99}, pixels.data()}), Loan::for_this_call));
  };
  round();
  const std::int64_t warm = allocations(*ledger);
  for (int index = 0; index < BufferPool::forget_after; ++index) round();
  EXPECT_EQ(allocations(*ledger), warm);
}

TEST_P(DeviceSuite, AFrameOutlivesItsTransfer) {
  const Bytes pixels = noise(100, 5);
  const Frame frame = Transfer(device, "gone").copy(Frame(gray(10, 10, pixels.data())));
  EXPECT_EQ(read(frame), pixels);
}

TEST_P(DeviceSuite, RefusesWhatItCannotRead) {
  const Bytes pixels(64);
  const auto refuses = [&](const FrameView& view, std::string_view text) {
    const Tensor tensor(
        {DataType::uint8, {view.height, 8}, view.planes[0].data, {}, view.location});
    EXPECT_TRUE(fails(ErrorCode::invalid_argument, text, [&] { transfer->copy(Frame(view)); }));
    EXPECT_TRUE(fails(ErrorCode::invalid_argument, text,
                      [&] { transfer->to_device(tensor, Loan::until_released); }));
  };
  refuses(gray(8, 8, pixels.data(), {.gpu = 7}), "lies on GPU 7");
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "empty", [&] { transfer->copy(Frame()); }));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "outside any memory", [&] {
    transfer->to_device(Tensor({DataType::uint8, {3}, pixels.data(), {INT64_MAX}}), {});
  }));
  if (!device->is_gpu()) return;

  const Buffer memory = put(pixels);
  refuses(gray(8, 8, pixels.data(), on_device()), "its pointer lies in host memory");
  refuses(gray(8, 8, memory.data()), "its pointer lies on GPU 0");
  FrameView overlong = gray(8, 16384, memory.data(), on_device());
  overlong.planes[0].pitch = 1 << 30;
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "reaches outside its GPU memory",
                    [&] { transfer->copy(Frame(overlong)); }));
}

}  // namespace
}  // namespace framewell::test
