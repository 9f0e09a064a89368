#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "schedule/batch_queue.hpp"

namespace framewell::schedule {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using Requests = std::vector<int>;

const Deadline start{1h};

/// Like a GPU's: a fixed part, and a part for each item of the padded batch.
Clock::duration cost_of(std::int64_t size) {
  return 4ms + 1ms * std::bit_ceil(static_cast<std::size_t>(size));
}

class Deadlines : public testing::Test {
 protected:
  Deadlines() {
    for (const int size : {1, 2, 4, 8, 16}) lane_.costs.record(size, cost_of(size));
  }

  /// Requests are numbered in order of arrival.
  void add(int count, std::optional<Deadline> deadline = {}, int priority = 0) {
    while (count-- > 0) {
      ASSERT_TRUE(queue_.reserve());
      queue_.push(added_++, {&lane_, 1, deadline, priority});
    }
  }

  static Requests in(const BatchQueue<int>::Shares& shares) {
    Requests requests;
    for (const auto& share : shares) requests.push_back(share.request);
    return requests;
  }

  const Lane lane_{16};
  BatchQueue<int> queue_{4096};
  int added_ = 0;
};

TEST_F(Deadlines, ABatchClosesAtTheLargestSizeThatTheOldestCanWaitFor) {
  for (const auto& [slack, size] : {std::pair(20ms, 16), {19ms, 8}, {8ms, 4}, {7ms, 2}, {5ms, 1}}) {
    add(1, start + slack);
    add(15);
    const auto [batch, shed] = queue_.take_batch(start);
    EXPECT_EQ(batch.size(), size);
    EXPECT_THAT(shed, IsEmpty());
    queue_.take_all();
  }
}

TEST_F(Deadlines, WhatCannotBeAnsweredInTimeIsShedAndCostsTheOthersNothing) {
  add(1, start + 4ms);
  add(3);
  add(1, start + 11ms);
  const auto [batch, shed] = queue_.take_batch(start);
  EXPECT_THAT(in(shed), ElementsAre(0));
  EXPECT_THAT(in(batch), ElementsAre(1, 2, 3, 4));
}

TEST_F(Deadlines, NoRequestIsSavedAtTheCostOfManyUnlessItsPriorityIsHigher) {
  add(1, start + 5ms);
  add(16, start + 20ms);
  auto turn = queue_.take_batch(start);
  EXPECT_THAT(in(turn.shed), ElementsAre(0));
  EXPECT_EQ(turn.batch.size(), 16);

  add(16, start + 20ms);
  add(1, start + 5ms, 1);
  turn = queue_.take_batch(start);
  EXPECT_THAT(in(turn.batch), ElementsAre(33));
}

TEST_F(Deadlines, HigherPrioritiesGoFirstAndDisplaceTheNewestOfTheLowest) {
  add(2, {}, -1);
  add(1);
  add(2, {}, 7);
  EXPECT_EQ(queue_.priority(), 7);
  EXPECT_FALSE(queue_.displace_for(-1));
  EXPECT_EQ(queue_.displace_for(0).value().request, 1);
  EXPECT_THAT(in(queue_.take_batch(start).batch), ElementsAre(3, 4, 2, 0));
}

TEST_F(Deadlines, CostsRecoverFromASlowSpellThatShedNearlyEverything) {
  for (int spell = 0; spell < 100; ++spell) {
    for (const int size : {1, 2, 4, 8, 16}) lane_.costs.record(size, 100 * cost_of(size));
  }
  std::vector<std::size_t> sizes;
  for (int turn = 0; turn < 200; ++turn) {
    add(16, start + 30ms);
    sizes.push_back(queue_.take_batch(start).batch.size());
    const auto size = static_cast<std::int64_t>(sizes.back());
    lane_.costs.record(size, cost_of(size));
    queue_.take_all();
  }
  EXPECT_EQ(sizes.front(), 1);
  EXPECT_EQ(sizes.back(), 16);
}

TEST_F(Deadlines, OnePauseDoesNotTeachThatBatchesAreSlow) {
  lane_.costs.record(16, 10s);
  EXPECT_LT(lane_.costs.of(16), 2 * cost_of(16));
}

TEST_F(Deadlines, AtTwiceTheLoadThatFitsBatchesStayFullAndAnswersOnTime) {
  constexpr auto allowed = 60ms;
  constexpr int capacity = 800;
  std::mt19937 random(1);
  std::exponential_distribution<double> gap(2 * capacity);
  std::uniform_real_distribution<double> noise(0.95, 1.05);
  std::vector<Deadline> deadlines;
  Deadline arrival = start;
  int on_time = 0;
  int late = 0;
  for (Deadline now = start; now < start + 10s;) {
    for (; arrival <= now; arrival += std::chrono::nanoseconds(std::lround(gap(random) * 1e9))) {
      add(1, deadlines.emplace_back(arrival + allowed));
    }
    queue_.take_expired(now);
    const Requests batch = in(queue_.take_batch(now).batch);
    const auto taken = duration_cast<Clock::duration>(cost_of(std::ssize(batch)) * noise(random));
    lane_.costs.record(std::ssize(batch), taken);
    now += taken;
    for (const int request : batch) ++(now <= deadlines[request] ? on_time : late);
  }
  EXPECT_GT(on_time, 10 * capacity * 0.98);
  EXPECT_LT(late, on_time / 200);
}

TEST(Overload, RequestsThatFillABatchOrSeveralAreAnsweredOnTimeToo) {
  for (const auto& [max_batch, rows] : {std::pair(1, 1), {8, 8}, {8, 32}}) {
    for (const int slots : {1, 2}) {
      const Lane lane{max_batch};
      const Clock::duration cost = cost_of(max_batch);
      const Clock::duration each = cost * rows / max_batch / slots;
      BatchQueue<Deadline> queue(4096, slots);
      Deadline arrival = start;
      int on_time = 0;
      for (Deadline now = start; now < start + 1000 * each; now += cost / slots) {
        for (; arrival <= now; arrival += each / 2) {
          queue.reserve();
          queue.push(arrival + 100ms, {&lane, rows, arrival + 100ms});
        }
        queue.take_expired(now);
        for (const auto& [deadline, first, count] : queue.take_batch(now).batch) {
          if (first + count == rows && now + cost <= deadline) ++on_time;
        }
        lane.costs.record(max_batch, cost);
      }
      EXPECT_GT(on_time, 980) << rows << " rows in batches of " << max_batch << " on " << slots;
    }
  }
}

TEST_F(Deadlines, TheLastOfItsLaneRunsHoweverLateAndWhateverWaitsInOthers) {
  const Lane other{1};
  add(3, start + 1ms);
  queue_.reserve();
  queue_.push(3, {&other});
  const auto [batch, shed] = queue_.take_batch(start);
  EXPECT_THAT(in(shed), ElementsAre(0, 1));
  EXPECT_THAT(in(batch), ElementsAre(2));
}

}  // namespace
}  // namespace framewell::schedule
