#include <random>

#include "core/fail.hpp"
#include "engine/fake_gpus.hpp"

namespace framewell::test {
namespace {

using Turmoil = OnFakeGpus;

TEST_F(Turmoil, EachRequestIsAnsweredOnceThroughDeadlinesReloadsFailuresAndALoss) {
  constexpr std::size_t callers = 4;
  constexpr std::size_t each = 600;
  start(2, {.batches_in_flight = 2});
  std::atomic<int> runs = -1000;  // The first load must not fail.
  for (int ordinal = 0; ordinal < 2; ++ordinal) {
    backend(ordinal).on_run = [&](const FakeBackend::Run&) {
      std::this_thread::yield();
      if (++runs % 97 == 96) fail(ErrorCode::internal, "no launch");
    };
  }
  const auto options = [](unsigned choice) {
    return ModelOptions{.max_batch = choice % 2 == 0 ? 1 : 4, .max_queue = 6, .head = Head::raw};
  };
  const NamedTensors rows{{"x", random_tensor({7, 3, 4, 4}, 1)}};
  const std::vector<Box> boxes(3, {0, 0, 2, 2});
  std::vector<std::atomic<int>> answers(callers * each);
  std::atomic<int> successes = 0;

  const auto call = [&](std::size_t caller, Engine engine) {
    std::mt19937 random(caller);
    for (std::size_t turn = 0; turn < each; ++turn) {
      try {
        if (turn % 100 == 99) engine = runtime().load(path_, options(random()));
        if (turn % 100 == 49) engine.reload(path_, options(random()));
      } catch (const Error& error) {
        EXPECT_THAT(error.code(), testing::AnyOf(ErrorCode::internal, ErrorCode::device_lost));
      }
      if (caller == 0 && turn == each * 3 / 4) gpu(0).lost = true;
      RequestOptions request{.priority = static_cast<int>(random() % 3)};
      if (random() % 2 == 0) request.deadline = std::chrono::microseconds(random() % 500);
      const auto done = [&, index = caller * each + turn](const Result& result) {
        ++answers[index];
        if (!result.error) ++successes;
      };
      switch (random() % 4) {
        case 0:
          engine.submit(frame_, request, done);
          break;
        case 1:
          engine.submit(rows, request, done);
          break;
        case 2:
          done(engine.infer(frame_, boxes, request).at(0));
          break;
        default:
          engine.submit(frame_, boxes, request,
                        [done](const std::vector<Result>& results) { done(results.at(0)); });
      }
    }
  };
  {
    const Engine first = runtime().load(path_, options(0));
    runs = 0;
    std::vector<std::jthread> threads;
    threads.reserve(callers);
    for (std::size_t caller = 0; caller < callers; ++caller) {
      threads.emplace_back(call, caller, first);
    }
  }
  EXPECT_EQ(std::ranges::count_if(answers, [](const auto& count) { return count != 1; }), 0);
  EXPECT_GT(successes, 0);
  EXPECT_EQ(runtime().memory().gpu.bytes + runtime().memory().pinned.bytes, 0);
  EXPECT_FALSE(runtime().ready());
  for (const Site& site : Runtime::Impl::of(runtime()).sites) {
    EXPECT_EQ(std::get<std::int64_t>(site.admission->rank(Location::host)), 0);
    EXPECT_EQ(site.admission->check().batches_in_flight, 0);
  }
}

}  // namespace
}  // namespace framewell::test
