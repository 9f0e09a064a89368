#include "cuda/runtime/replay.hpp"

#include <thread>

#include "core/fail.hpp"
#include "cuda/gpu_test.hpp"
#include "cuda/runtime/timer.hpp"

namespace framewell::test {
namespace {

/// The work moves each of a row of numbers one place to the left, so the first counts the runs.
class Replays : public GpuTest {
 protected:
  cuda::Replay make(
      bool use_graph, const std::function<void()>& midway = [] {}) {
    row = upload<int>({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
    spare = allocate(row.size());
    const auto enqueue = [this, midway] {
      ++enqueues;
      stream->copy(spare.data(), row.data() + sizeof(int), 15 * sizeof(int));
      midway();
      stream->copy(row.data(), spare.data(), 15 * sizeof(int));
    };
    const Log log([this](LogLevel, std::string_view text) { warnings.emplace_back(text); },
                  LogLevel::warning);
    return {*gpu, *stream, enqueue, use_graph, "batch 4", log};
  }

  int runs() const { return download<int>(row)[0]; }

  /// The captures at the first and third launch fail, and that at the seventh works.
  void expect_a_late_capture(const std::function<void()>& break_capture) {
    cuda::Replay replay = make(true, [&] {
      if (enqueues == 2 || enqueues == 5) break_capture();
    });
    for (int launch = 1; launch <= 9; ++launch) {
      replay.launch();
      EXPECT_EQ(cudaGetLastError(), cudaSuccess);
      EXPECT_EQ(runs(), launch);
      EXPECT_EQ(replay.captured(), launch >= 7);
    }
    EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr("batch 4 is launched directly")));
  }

  Buffer row;
  Buffer spare;
  int enqueues = 0;
  std::vector<std::string> warnings;
};

TEST_F(Replays, EachLaunchRunsOnceWithOrWithoutAGraph) {
  for (const bool use_graph : {true, false}) {
    enqueues = 0;
    cuda::Replay replay = make(use_graph);
    for (int launch = 1; launch <= 5; ++launch) {
      replay.launch();
      EXPECT_EQ(runs(), launch);
      EXPECT_EQ(replay.captured(), use_graph);
    }
    EXPECT_EQ(enqueues, use_graph ? 2 : 5);
  }
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(Replays, ACaptureThatTheHostProgramBreaksIsMadeLater) {
  expect_a_late_capture([] { std::thread(cudaDeviceSynchronize).join(); });
}

TEST_F(Replays, ACaptureThatThrowsIsMadeLater) {
  expect_a_late_capture([] { fail(ErrorCode::internal, "a library refuses to be captured"); });
}

TEST_F(Replays, AnotherThreadMayUseTheDefaultStreamDuringACapture) {
  const Buffer other = allocate(4);
  cuda::Replay replay = make(true, [&] {
    std::thread([&] {
      const int value = 7;
      EXPECT_EQ(cudaMemcpy(other.data(), &value, 4, cudaMemcpyDefault), cudaSuccess);
    }).join();
  });
  replay.launch();
  EXPECT_TRUE(replay.captured());
  EXPECT_EQ(runs(), 1);
}

TEST_F(Replays, ALaunchThatFailsThrows) {
  cuda::Replay replay = make(true, [&] {
    if (enqueues == 1) cudaMemsetAsync(nullptr, 0, 4, cuda::native(*stream));
  });
  EXPECT_TRUE(fails(ErrorCode::internal, "launching", [&] { replay.launch(); }));
  replay.launch();
  EXPECT_TRUE(replay.captured());
  stream->finish();
}

TEST_F(Replays, TimesComeFromEachRunInsideAGraphToo) {
  cuda::Timer timer(*gpu, 2);
  int pause_ms = 0;
  const auto pause = [](void* time) {
    std::this_thread::sleep_for(std::chrono::milliseconds(*static_cast<int*>(time)));
  };
  cuda::Replay replay = make(true, [&] {
    timer.mark(*stream, 0);
    cuda::check(cudaLaunchHostFunc(cuda::native(*stream), pause, &pause_ms), "pausing");
    timer.mark(*stream, 1);
  });
  for (const int time : {5, 20, 60}) {
    pause_ms = time;
    replay.launch();
    EXPECT_TRUE(replay.captured());
    EXPECT_GE(timer.milliseconds(0, 1), time * 0.9);
  }
  EXPECT_EQ(runs(), 3);
}

}  // namespace
}  // namespace framewell::test
