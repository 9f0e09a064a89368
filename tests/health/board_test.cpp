#include <future>

#include "health/rig.hpp"

namespace framewell::test {
namespace {

using health::Board;

Board::Devices lost_gpus(int count) {
  return [count] {
    std::vector<DeviceHealth> devices(count, {.lost = "a fault"});
    for (int gpu = 0; gpu < count; ++gpu) devices[gpu].gpu = gpu;
    return devices;
  };
}

template <typename T>
T awaited(std::promise<T>& promise) {
  auto future = promise.get_future();
  if (future.wait_for(30s) != std::future_status::ready) throw std::runtime_error("it never came");
  return future.get();
}

TEST(Board, TheCallbackMayThrowAndGetsEveryEvent) {
  std::promise<void> last;
  std::vector<std::string> lines;
  const auto on_event = [&](const HealthEvent& event) {
    if (event.gpu == 7) last.set_value();
    throw std::runtime_error("oops");
  };
  {
    const Log log([&](LogLevel, std::string_view line) { lines.emplace_back(line); },
                  LogLevel::warning);
    const Board board({.on_event = on_event, .stall = 4ms}, lost_gpus(8), log);
    awaited(last);
  }
  ASSERT_EQ(lines.size(), 9U);
  EXPECT_EQ(lines[0], "GPU 0 is lost: a fault");
  EXPECT_EQ(lines[8], "the health callback failed: oops");
}

TEST(Board, TheCallbackMayTakeASnapshotAndDestroyTheBoard) {
  std::promise<std::unique_ptr<Board>> handed;
  const auto ended = std::make_shared<std::promise<int>>();
  Health seen;
  // It goes with the board's thread, when the callback does.
  std::shared_ptr<int> calls(new int(0), [ended](const int* count) {
    ended->set_value(*count);
    delete count;
  });
  auto on_event = [&, calls = std::move(calls)](const HealthEvent&) {
    if (++*calls == 1) seen = awaited(handed)->snapshot();
  };
  auto board = std::make_unique<Board>(HealthOptions{.on_event = std::move(on_event), .stall = 4ms},
                                       lost_gpus(2), Log());
  handed.set_value(std::move(board));
  EXPECT_EQ(awaited(*ended), 1);
  EXPECT_FALSE(seen.ready);
  EXPECT_EQ(seen.alarms.size(), 2U);
}

TEST(Board, CountsExactlyWhileManyThreadsReportAndRead) {
  Board board({.slow_request = 1ms, .slowdown_time = 4ms, .growth_time = 60ms}, lost_gpus(0), {});
  const auto model = board.model("yolo");
  const auto camera = board.camera("door");
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int i = 0; i < 500; ++i) {
        board.model("yolo")->begin({.size = 2, .gpu = 0})->done(1);
        model->finish(answer_in(i, 1));
        camera->receive(1);
        camera->answer(answer_in(i, 1).timing);
        board.camera("passing")->receive(1);
        if (i % 50 == 0) board.snapshot();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  const Health health = board.snapshot();
  EXPECT_EQ(health.models.at(0).traffic.answered, 2000);
  EXPECT_EQ(health.models.at(0).traffic.batches.at(2), 2000);
  EXPECT_EQ(health.cameras.at(0).received, 2000);
  EXPECT_EQ(health.cameras.at(0).traffic.latency.total.count(), 2000);
}

}  // namespace
}  // namespace framewell::test
