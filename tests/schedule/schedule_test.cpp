#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "schedule/batch_queue.hpp"
#include "schedule/buckets.hpp"

namespace framewell::schedule {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

Deadline at(int second) { return Deadline(std::chrono::seconds(second)); }

void add(BatchQueue<int>& queue, int request, const Demand& demand) {
  ASSERT_TRUE(queue.reserve());
  queue.push(request, demand);
}

TEST(Buckets, ArePowersOfTwoAndTheLargest) {
  EXPECT_THAT(buckets_up_to(1), ElementsAre(1));
  EXPECT_THAT(buckets_up_to(8), ElementsAre(1, 2, 4, 8));
  EXPECT_THAT(buckets_up_to(12), ElementsAre(1, 2, 4, 8, 12));
}

TEST(BatchQueue, TheOldestRequestChoosesTheLane) {
  const Lane frames{2};
  const Lane tensors{2};
  BatchQueue<int> queue(8);
  for (int request = 0; request < 5; ++request) {
    add(queue, request, {request % 2 == 0 ? &frames : &tensors});
  }
  EXPECT_THAT(queue.take_batch(at(0)).batch, ElementsAre(FieldsAre(0, 0, 1), FieldsAre(2, 0, 1)));
  EXPECT_THAT(queue.take_batch(at(0)).batch, ElementsAre(FieldsAre(1, 0, 1), FieldsAre(3, 0, 1)));
  EXPECT_THAT(queue.take_batch(at(0)).batch, ElementsAre(FieldsAre(4, 0, 1)));
  EXPECT_THAT(queue.take_batch(at(0)).batch, IsEmpty());
}

TEST(BatchQueue, RowsFillBatchesAndWhatIsLeftOfThemExpires) {
  const Lane lane{4};
  BatchQueue<int> queue(8);
  add(queue, 0, {&lane, 1});
  add(queue, 1, {&lane, 5, at(1)});
  add(queue, 2, {&lane, 1});
  EXPECT_THAT(queue.take_batch(at(0)).batch, ElementsAre(FieldsAre(0, 0, 1), FieldsAre(1, 0, 3)));
  EXPECT_THAT(queue.take_expired(at(2)), ElementsAre(FieldsAre(1, 3, 2)));
  EXPECT_THAT(queue.take_batch(at(2)).batch, ElementsAre(FieldsAre(2, 0, 1)));
}

TEST(BatchQueue, ExpiresInTheOrderOfDeadlinesAndNotBefore) {
  const Lane lane{4};
  BatchQueue<int> queue(8);
  add(queue, 0, {&lane, 1, at(30)});
  add(queue, 1, {&lane, 3, at(10)});
  add(queue, 2, {&lane});
  EXPECT_EQ(queue.next_expiry(), at(10));
  EXPECT_THAT(queue.take_expired(at(9)), IsEmpty());
  EXPECT_THAT(queue.take_expired(at(30)), ElementsAre(FieldsAre(1, 0, 3), FieldsAre(0, 0, 1)));
  EXPECT_EQ(queue.next_expiry(), std::nullopt);
  EXPECT_THAT(queue.take_all(), ElementsAre(FieldsAre(2, 0, 1)));
}

TEST(BatchQueue, ReservedPlacesCountTowardsTheBound) {
  const Lane lane{1};
  BatchQueue<int> queue(2);
  add(queue, 0, {&lane});
  EXPECT_TRUE(queue.reserve());
  EXPECT_FALSE(queue.reserve());
  queue.unreserve();
  add(queue, 1, {&lane});
  EXPECT_FALSE(queue.reserve());
  queue.take_batch(at(0));
  EXPECT_TRUE(queue.reserve());
}

TEST(BatchQueue, HandsOutEveryJobOnceWhateverTheTraffic) {
  const std::array<Lane, 3> lanes{{{1}, {4}, {7}}};
  std::mt19937 random(1);
  BatchQueue<int> queue(16);
  std::vector<Demand> demands;
  std::vector<std::int64_t> handed_out;
  const auto count = [&](const BatchQueue<int>::Shares& shares) {
    std::int64_t jobs = 0;
    for (const auto& share : shares) {
      EXPECT_EQ(share.first, handed_out[share.request]);
      handed_out[share.request] += share.count;
      jobs += share.count;
    }
    return jobs;
  };
  for (int now = 0; now < 5000; ++now) {
    if (random() % 2 == 0 && queue.reserve()) {
      Demand demand{&lanes[random() % lanes.size()], static_cast<int>(1 + random() % 9)};
      if (random() % 2 == 0) demand.deadline = at(now + static_cast<int>(random() % 40));
      demand.priority = static_cast<int>(random() % 3);
      queue.push(static_cast<int>(demands.size()), demand);
      demands.push_back(demand);
      handed_out.push_back(0);
      continue;
    }
    count(queue.take_expired(at(now)));
    const auto [batch, shed] = queue.take_batch(at(now));
    count(shed);
    if (batch.empty()) continue;
    const Lane* lane = demands[batch[0].request].lane;
    const std::int64_t jobs = count(batch);
    EXPECT_LE(jobs, lane->max_batch);
    lane->costs.record(jobs, std::chrono::seconds(3 * jobs));
    for (const auto& share : batch) EXPECT_EQ(demands[share.request].lane, lane);
  }
  count(queue.take_all());
  for (std::size_t i = 0; i < demands.size(); ++i) EXPECT_EQ(handed_out[i], demands[i].jobs);
}

}  // namespace
}  // namespace framewell::schedule
