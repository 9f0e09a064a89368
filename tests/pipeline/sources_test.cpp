#include <numeric>
#include <thread>

#include "pipeline/studio.hpp"
#include "schedule/backlog.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using Sources = Studio;

std::vector<int> up_to(int last) {
  std::vector<int> all(last);
  std::iota(all.begin(), all.end(), 1);
  return all;
}

void outlast_patience() { std::this_thread::sleep_for(schedule::Backlog<int>::patience + 5ms); }

TEST_F(Sources, FilesLoseNoFrameEvenToATinyQueue) {
  spec_.models["finder"].options.max_queue = 1;
  spec_.sources.clear();
  for (int i = 0; i < 12; ++i) spec_.sources.push_back({std::to_string(i), film(20 + i)});
  start();
  ASSERT_TRUE(pipeline_->wait());
  for (int i = 0; i < 12; ++i) {
    EXPECT_EQ(numbers(std::to_string(i)), up_to(20 + i));
    EXPECT_EQ(health(std::to_string(i)).traffic.answered, 20 + i);
    EXPECT_EQ(health(std::to_string(i)).state, CameraState::ended);
  }
}

/// The program's own requests fill the queue of a model that is stuck, and a file is refused.
class FullQueue : public Studio {
 protected:
  void SetUp() override {
    Studio::SetUp();
    spec_.models["finder"].options = {.max_batch = 1, .max_queue = 1, .head = Head::yolov8};
    spec_.sources.clear();
    finder_ = [&](const FrameJob&) {
      ++stuck_;
      barrier_.pass();
    };
    start();
    const Engine engine = pipeline_->engine("finder");
    for (int sent = 0; sent <= slots; ++sent) {
      while (stuck_ < sent) std::this_thread::yield();
      engine.submit(numbered_frame(99), {}, [](const Result&) {});
    }
    pipeline_->add_source({"file", film(9)});
    while (engine.stats().failed == 0) std::this_thread::yield();
  }

  static constexpr int slots = 2;
  std::atomic<int> stuck_ = 0;
};

TEST_F(FullQueue, CostsAFileNoFrame) {
  barrier_.open();
  ASSERT_TRUE(pipeline_->wait());
  EXPECT_EQ(numbers("file"), up_to(9));
  EXPECT_EQ(health("file").traffic.answered, 9);
}

TEST_F(FullQueue, DoesNotHoldUpAStop) {
  pipeline_->stop();
  EXPECT_THAT(health("file").traffic.drops, ElementsAre(Pair(DropReason::queue_full, testing::_)));
}

TEST_F(Sources, AFileIsReadFarEnoughAheadToFillBatchesAndNoFurther) {
  spec_.sources = {{"file", film(200)}};
  finder_ = [&](const FrameJob&) { barrier_.pass(); };
  start();
  while (pipeline_->engine("finder").stats().in_flight < 12 || health("file").received < 16) {
    std::this_thread::yield();
  }
  outlast_patience();
  EXPECT_EQ(health("file").received, 16);
  barrier_.open();
  pipeline_->wait();
  EXPECT_EQ(numbers("file"), up_to(200));
  EXPECT_GT(health("file").traffic.batches[4], 0);
}

TEST_F(Sources, CapsAndCountsApplyToFilesAndCameras) {
  spec_.sources = {{.name = "file", .location = film(30), .max_fps = 10, .frames = 4},
                   {.name = "door", .max_fps = 15, .frames = 2}};
  start();
  feed("door", 1, 3);
  pipeline_->wait();
  EXPECT_FALSE(pipeline_->feed("door", numbered_frame(4)));
  EXPECT_THAT(numbers("file"), ElementsAre(1, 4, 7, 10));
  EXPECT_THAT(health("file").traffic.drops, ElementsAre(Pair(DropReason::rate_cap, 6)));
  EXPECT_THAT(numbers("door"), ElementsAre(1, 3));
}

TEST_F(Sources, TheNewestFrameWinsWhileTheModelIsStuck) {
  finder_ = [&](const FrameJob&) { barrier_.pass(); };
  start();
  feed("door", 1, 100);
  outlast_patience();
  barrier_.open();
  pipeline_->stop();
  EXPECT_THAT(numbers("door"), ElementsAre(1, 2, 100));
  EXPECT_EQ(results("door").back().picture.index, 99);
  EXPECT_THAT(health("door").traffic.drops, ElementsAre(Pair(DropReason::superseded, 97)));
}

TEST_F(Sources, ResultsKeepTheirOrderWhenALaterBatchEndsFirst) {
  finder_ = [&](const FrameJob& job) {
    if (number_of(job.frame) == 1) barrier_.pass();
  };
  start();
  feed("door", 1, 1);
  barrier_.wait_until_reached();
  feed("door", 2, 2);
  while (pipeline_->engine("finder").stats().answered == 0) std::this_thread::yield();
  barrier_.open();
  pipeline_->stop();
  EXPECT_THAT(numbers("door"), ElementsAre(1, 2));
}

TEST_F(Sources, ABlockedCallbackHoldsBackOnlyItsOwnSource) {
  for (int i = 0; i < 20; ++i) spec_.sources.push_back({"blocked " + std::to_string(i), film(40)});
  callbacks_.on_result = [&](const FrameResult& result) {
    if (result.source != "file") barrier_.pass();
  };
  start();
  // The models have room, so only being held back can make it drop a frame.
  for (int fed = 0; health("door").traffic.drops.empty(); ++fed) {
    ASSERT_LT(fed, 1000);
    feed("door", 1, 1);
    std::this_thread::sleep_for(1ms);
  }
  feed("door", 2, 2);
  pipeline_->add_source({"file", film(100)});
  results("file", 100);
  barrier_.open();
  pipeline_->stop();
  EXPECT_EQ(numbers("door").back(), 2);
}

TEST_F(Sources, AFileThatPlaysInRealTimeIsACamera) {
  spec_.sources = {{"file", film(12), {.realtime = true}}};
  finder_ = [&](const FrameJob&) { barrier_.pass(); };
  start();
  while (health("file").received < 12) std::this_thread::sleep_for(10ms);
  EXPECT_EQ(health("file").state, CameraState::streaming);
  outlast_patience();
  barrier_.open();
  pipeline_->wait();
  EXPECT_THAT(numbers("file"), testing::SizeIs(testing::Le(3U)));
}

TEST_F(Sources, AStuckModelHoldsBackOnlyItsOwnSources) {
  spec_.stages = {{.model = "finder", .sources = {"door"}},
                  {.model = "namer", .sources = {"file"}}};
  spec_.sources.clear();
  finder_ = [&](const FrameJob&) { barrier_.pass(); };
  start();
  pipeline_->add_source({"door"});
  feed("door", 1, 100);
  pipeline_->add_source({"file", film(50)});
  EXPECT_EQ(results("file", 50).back().stages.at(0).stage, "namer");
}

TEST_F(Sources, EachGpuHasItsOwnRoom) {
  spec_.sources.push_back({"yard"});
  finder_ = [&](const FrameJob& job) {
    if (job.frame.view().location.gpu == 0) barrier_.pass();
  };
  start(2);
  feed("door", 1, 100);
  for (int number = 1; number <= 20; ++number) {
    feed("yard", number, number);
    results("yard", number);
  }
  EXPECT_THAT(numbers("door"), IsEmpty());
}

TEST_F(Sources, ABorrowedFrameMayBeOverwrittenOnReturn) {
  finder_ = [&](const FrameJob& job) {
    barrier_.pass();
    job.result->detections = {{.class_id = number_of(job.frame)}};
  };
  start();
  std::vector<std::uint8_t> pixels(64, 1);
  pipeline_->feed("door", Frame({PixelFormat::gray8, 8, 8, {{{pixels.data()}}}}));
  pixels.assign(64, 2);
  barrier_.open();
  EXPECT_EQ(results("door", 1)[0].stages[0].result.detections.at(0).class_id, 1);
  EXPECT_THAT(numbers("door"), ElementsAre(1));
}

TEST_F(Sources, ManyFeedersAtOnceRepeatAndReorderNothing) {
  spec_.sources.clear();
  start(2);
  std::vector<std::jthread> feeders;
  for (int i = 0; i < 6; ++i) {
    pipeline_->add_source({std::to_string(i)});
    feeders.emplace_back([this, i] { feed(std::to_string(i), 1, 255); });
  }
  feeders.clear();
  pipeline_->stop();
  for (int i = 0; i < 6; ++i) {
    const std::vector<int> seen = numbers(std::to_string(i));
    EXPECT_EQ(std::ranges::adjacent_find(seen, std::greater_equal()), seen.end());
    EXPECT_EQ(seen.back(), 255);
    EXPECT_EQ(health(std::to_string(i)).received, 255);
    EXPECT_EQ(health(std::to_string(i)).traffic.answered, std::ssize(seen));
  }
}

TEST_F(Sources, AFailedFrameIsReportedAndCounted) {
  finder_ = [](const FrameJob& job) {
    if (number_of(job.frame) == 1) throw Error(ErrorCode::internal, "a launch failed");
  };
  start();
  feed("door", 1, 1);
  EXPECT_EQ(results("door", 1)[0].stages[0].result.error.value().code(), ErrorCode::internal);
  feed("door", 2, 2);
  EXPECT_FALSE(results("door", 2)[1].stages[0].result.error);
  EXPECT_THAT(health("door").traffic.errors, ElementsAre(Pair(ErrorCode::internal, 1)));
}

TEST_F(Sources, AMissedDeadlineCountsAsADrop) {
  spec_.stages[0].request.deadline = 1ns;
  start();
  feed("door", 1, 1);
  results("door", 1);
  EXPECT_THAT(health("door").traffic.drops, ElementsAre(Pair(DropReason::deadline, 1)));
}

}  // namespace
}  // namespace framewell::test
