#include <cuda_runtime_api.h>
#include <unistd.h>

#include <iostream>
#include <thread>

#include <framewell/framewell.hpp>

#include "support/support.hpp"

namespace framewell::test {
namespace {

using testing::HasSubstr;

constexpr std::int64_t mebibyte = 1 << 20;

/// What the driver lists for this process, by the way that other programs see it.
std::int64_t listed_bytes() {
  std::int64_t bytes = 0;
  for (const GpuStatus& gpu : Monitor().snapshot().gpus) {
    for (const GpuProcess& process : gpu.processes.value()) {
      if (process.id == getpid()) bytes += process.memory.value();
    }
  }
  return bytes;
}

OwnMemory shown(const char* when) {
  OwnMemory memory = own_memory().at(0);
  std::cout << when << ":\n" << to_string(memory);
  return memory;
}

void expect_explained(const OwnMemory& memory) {
  EXPECT_LE(std::abs(memory.unexplained.value()), memory.total.value() / 20);
}

class OwnMemoryOnGpu : public testing::Test {
 protected:
  void SetUp() override {
    FRAMEWELL_NEEDS_DATA();
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
      skip_without_gpu(cudaGetErrorString(status));
    }
  }

  /// Runs a detector on several cameras that open at once, and counts what the first found.
  static std::size_t detect(
      int cameras, const std::function<void()>& meanwhile = [] {}) {
    const Runtime runtime({.devices = "cuda"});
    Engine engine = runtime.load(data_file("models/coco_detector.onnx"), {.max_batch = 8});
    std::vector<std::unique_ptr<Source>> sources(cameras);
    std::vector<std::size_t> found(cameras);
    const auto play = [&](int frames) {
      std::vector<std::jthread> threads(cameras);
      for (int i = 0; i < cameras; ++i) {
        threads[i] = std::jthread([&, i, frames] {
          if (!sources[i]) sources[i] = runtime.open(data_file("media/people.mp4"));
          for (int frame = 0; frame < frames; ++frame) {
            found[i] += engine.infer(sources[i]->read().value().frame).detections.size();
          }
        });
      }
      return threads;
    };
    play(30);
    auto running = play(100);
    meanwhile();
    running.clear();
    return found[0];
  }
};

TEST_F(OwnMemoryOnGpu, IsExplainedWhileAModelRunsAndAllGoesBack) {
  const std::size_t found = detect(8, [] {
    const OwnMemory memory = shown("running");
    expect_explained(memory);
    EXPECT_GT(memory.context, 64 * mebibyte);
    EXPECT_GT(memory.decoders, 8 * mebibyte);
    EXPECT_GT(memory.libraries, 0);
    EXPECT_TRUE(memory.buffers > 0 && memory.pinned > 0);
    EXPECT_TRUE(fails(ErrorCode::invalid_argument, "still in use", release_gpus));
  });
  EXPECT_GT(found, 0);

  const OwnMemory freed = shown("all freed");
  expect_explained(freed);
  EXPECT_EQ(freed.total, listed_bytes());
  EXPECT_TRUE(freed.buffers == 0 && freed.idle == 0 && freed.decoders == 0);
  EXPECT_THAT(freed.note, HasSubstr("release_gpus()"));

  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(release_gpus().at(0).total, 0);
    EXPECT_EQ(listed_bytes(), 0);
    shown("released");
    EXPECT_NEAR(detect(1, [] { expect_explained(shown("running again")); }), found, found / 20.0);
  }
  release_gpus();
}

TEST_F(OwnMemoryOnGpu, TrimGivesTheIdleReserveBack) {
  {
    const Runtime runtime({.devices = "cuda"});
    runtime.load(data_file("models/coco_detector.onnx"), {.max_batch = 8});
    const OwnMemory before = shown("before trimming");
    EXPECT_TRUE(before.idle > 0 && before.pinned_idle > 0);
    trim_memory();
    const OwnMemory after = shown("after trimming");
    EXPECT_TRUE(after.idle == 0 && after.pinned_idle == 0);
    EXPECT_EQ(after.total, before.total.value() - before.idle);
  }
  release_gpus();
}

TEST_F(OwnMemoryOnGpu, AnotherLibraryKeepsItsContextAndItsMemory) {
  for (const bool host_first : {true, false}) {
    void* theirs = nullptr;
    const auto allocate = [&] {
      ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
      ASSERT_EQ(cudaMalloc(&theirs, 256 * mebibyte), cudaSuccess);
    };
    if (host_first) allocate();
    detect(1);
    if (!host_first) allocate();
    const OwnMemory memory = release_gpus().at(0);
    shown("shared");
    EXPECT_THAT(memory.note, HasSubstr("cudaDeviceReset"));
    EXPECT_EQ(memory.context.has_value(), !host_first);
    EXPECT_GE(memory.unexplained, 250 * mebibyte);
    EXPECT_EQ(cudaMemset(theirs, 1, 256 * mebibyte), cudaSuccess);
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
    EXPECT_EQ(own_memory().at(0).total, 0);
  }
}

}  // namespace
}  // namespace framewell::test
