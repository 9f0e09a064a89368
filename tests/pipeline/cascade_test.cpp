#include <cmath>
#include <set>
#include <thread>

#include "pipeline/studio.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr Box cat_box{2, 2, 22, 22};
constexpr Box dog_box{30, 30, 60, 60};

class Cascades : public Studio {
 protected:
  void SetUp() override {
    Studio::SetUp();
    spec_.stages.push_back({.model = "namer", .from = "finder"});
    finder_ = [](const FrameJob& job) {
      job.result->detections = {{0, 0.9F, cat_box}, {1, 0.8F, dog_box}};
    };
    namer_ = [this](const FrameJob& job) { name(job); };
  }

  /// Says which frame it saw, and where the region began.
  void name(const FrameJob& job) {
    ++named_;
    job.result->classes = {{number_of(job.frame), job.region.quad.corners[0].x}};
  }

  std::vector<FrameResult> run_film(int frames) {
    spec_.sources = {{"file", film(frames)}};
    start();
    pipeline_->wait();
    return results("file", frames);
  }

  /// Each waits for the one before.
  FrameResult step(int number) {
    const int before = static_cast<int>(results("door").size());
    feed("door", number, number);
    return results("door", before + 1).back();
  }

  static const ClassScore& said(const FrameResult& frame, int finding) {
    return frame.stages.at(0).parts.at(finding).at(0).result.classes.at(0);
  }

  std::atomic<int> named_ = 0;
};

TEST_F(Cascades, EachBoxGetsItsOwnResultFromOneCopyOfTheFrame) {
  std::mutex mutex;
  std::map<int, std::set<const void*>> copies;
  for (auto* script : {&finder_, &namer_}) {
    *script = [&, inner = *script](const FrameJob& job) {
      inner(job);
      const std::lock_guard lock(mutex);
      copies[number_of(job.frame)].insert(job.frame.view().planes[0].data);
      EXPECT_EQ(job.options->priority, job.region ? 1 : 0);
    };
  }
  for (const FrameResult& frame : run_film(40)) {
    const int number = static_cast<int>(frame.picture.index) + 1;
    ASSERT_THAT(frame.stages, SizeIs(1));
    EXPECT_EQ(said(frame, 0).class_id, number);
    EXPECT_EQ(said(frame, 0).score, cat_box.left);
    EXPECT_EQ(said(frame, 1).score, dog_box.left);
    EXPECT_THAT(copies[number], SizeIs(1));
  }
}

TEST_F(Cascades, RegionsOfDifferentCamerasShareABatch) {
  spec_.sources = {{"a"}, {"b"}, {"c"}};
  start();
  feed("a", 1, 1);
  results("a", 1);
  // Both slots are held, so that the regions wait together.
  const Engine namer = pipeline_->engine("namer");
  std::atomic<int> held = 0;
  namer_ = [&](const FrameJob& job) {
    if (job.region) return;
    ++held;
    barrier_.pass();
  };
  for (int slot = 1; slot <= 2; ++slot) {
    namer.submit(numbered_frame(1), {}, [](const Result&) {});
    while (held < slot) std::this_thread::yield();
  }
  feed("b", 1, 1);
  feed("c", 1, 1);
  while (namer.stats().in_flight < 6) std::this_thread::yield();
  barrier_.open();
  for (const char* source : {"b", "c"}) {
    EXPECT_EQ(results(source, 1)[0].stages[0].parts[0][0].result.timing.batch, 4);
  }
  pipeline_.reset();
}

TEST_F(Cascades, StagesNestToAnyDepthAndBranch) {
  spec_.stages = {{.name = "outer", .model = "finder"},
                  {.name = "inner", .model = "finder", .from = "outer", .from_classes = {"dog"}},
                  {.name = "kind", .model = "namer", .from = "outer"},
                  {.name = "elsewhere", .model = "namer", .from = "outer", .sources = {"yard"}},
                  {.name = "deep", .model = "namer", .from = "inner", .from_classes = {"cat"}},
                  {.name = "whole", .model = "finder"}};
  spec_.sources.push_back({"yard"});
  start();
  const FrameResult frame = step(1);
  const auto names = [](const std::vector<StageResult>& stages) {
    std::string all;
    for (const StageResult& stage : stages) all += stage.stage + ' ';
    return all;
  };
  ASSERT_EQ(names(frame.stages), "outer whole ");
  EXPECT_EQ(names(frame.stages[0].parts.at(0)), "kind ");
  ASSERT_EQ(names(frame.stages[0].parts.at(1)), "inner kind ");
  const StageResult& deep = frame.stages[0].parts[1][0].parts.at(0).at(0);
  EXPECT_EQ(deep.stage, "deep");
  EXPECT_EQ(deep.result.classes.at(0).score, dog_box.left + cat_box.left);
  EXPECT_THAT(frame.stages[1].parts, IsEmpty());
}

TEST_F(Cascades, BoxesWithNoAreaInTheFrameArePassedOver) {
  finder_ = [](const FrameJob& job) {
    for (const Box& box : {Box{5, 5, 5, 9}, Box{70, 0, 80, 9}, Box{9, 9, 1, 1}, Box{-9, 0, 9, 9},
                           Box{NAN, 0, 9, 9}}) {
      job.result->detections.push_back({0, 0.9F, box});
    }
  };
  start();
  EXPECT_THAT(step(1).stages[0].parts,
              ElementsAre(IsEmpty(), IsEmpty(), IsEmpty(), SizeIs(1), IsEmpty()));
  EXPECT_EQ(health("door").traffic.answered, 1);
}

TEST_F(Cascades, SlantedLinesOfTextAreRegionsAsTheyLie) {
  const Quad slanted{{{{10, 2}, {50, 20}, {45, 30}, {5, 12}}}};
  finder_ = [&](const FrameJob& job) { job.result->lines = {{1, Quad{}}, {1, slanted}}; };
  start();
  const FrameResult frame = step(1);
  EXPECT_THAT(frame.stages[0].parts, ElementsAre(IsEmpty(), SizeIs(1)));
  EXPECT_EQ(said(frame, 1).score, 10);
}

TEST_F(Cascades, MoreRegionsThanTheQueueHoldsAreAllAnswered) {
  spec_.models["namer"].options.max_queue = 3;
  finder_ = [](const FrameJob& job) {
    const float boxes = static_cast<float>(number_of(job.frame) % 4 * 10);
    for (float x = 0; x < boxes; ++x) job.result->detections.push_back({0, 0.9F, {x, 0, 64, 64}});
  };
  for (const FrameResult& frame : run_film(12)) {
    ASSERT_THAT(frame.stages[0].parts, SizeIs((frame.picture.index + 1) % 4 * 10));
    for (int i = 0; i < std::ssize(frame.stages[0].parts); ++i) EXPECT_EQ(said(frame, i).score, i);
  }
}

TEST_F(Cascades, AStuckSecondStageStopsNewFramesFromStarting) {
  namer_ = [&](const FrameJob&) { barrier_.pass(); };
  start();
  feed("door", 1, 1);
  barrier_.wait_until_reached();
  feed("door", 2, 200);
  while (pipeline_->engine("namer").stats().in_flight < 4) std::this_thread::yield();
  EXPECT_EQ(pipeline_->engine("finder").stats().answered, 2);
}

TEST_F(Cascades, LabelsFollowAReload) {
  spec_.stages[0].classes = spec_.stages[1].from_classes = {"dog"};
  spec_.stages[0].track.emplace();
  finder_ = [](const FrameJob& job) {
    for (const int id : job.options->classes) job.result->detections.push_back({id, 1, dog_box});
  };
  start();
  const auto expect_dog = [&](int number, int class_id, int track) {
    const StageResult found = step(number).stages.at(0);
    EXPECT_EQ(found.result.detections.at(0).class_id, class_id);
    EXPECT_THAT(found.tracks, ElementsAre(track));
    EXPECT_THAT(found.parts, ElementsAre(SizeIs(1)));
  };
  expect_dog(1, 1, 1);
  pipeline_->engine("finder").reload(finder("{0: 'cat', 1: 'dog' }"));
  expect_dog(2, 1, 1);
  pipeline_->engine("finder").reload(finder("{0: 'dog', 1: 'cat'}"));
  expect_dog(3, 0, 2);
  pipeline_->engine("finder").reload(finder("{0: 'cow', 1: 'cat'}"));
  EXPECT_THAT(step(4).stages[0].result.error.value().what(),
              testing::HasSubstr("none of the classes"));
  pipeline_->engine("finder").reload(finder());
  expect_dog(5, 1, 3);
}

TEST_F(Cascades, AGivenEngineIsUsedAndItsReloadsAreFollowed) {
  start_runtime();
  ModelSpec& model = spec_.models["finder"];
  const Engine engine = runtime_->load(finder("{0: 'ant', 1: 'bee'}"), model.options);
  model = {.path = "absent.onnx", .engine = engine};
  spec_.stages[0].classes = {"bee"};
  start_pipeline();
  EXPECT_THAT(step(1).stages.at(0).result.model->labels, ElementsAre("ant", "bee"));
  EXPECT_EQ(engine.stats().answered, 1);
  engine.reload(finder("{0: 'cow', 1: 'bee'}"));
  EXPECT_THAT(step(2).stages.at(0).result.model->labels, ElementsAre("cow", "bee"));
  model.engine.reset();
}

TEST_F(Cascades, ASourcesCorrectionReachesEveryStage) {
  spec_.sources[0].correction.perspective = {{{{0, 0}, {64, 0}, {64, 64}, {0, 64}}}};
  namer_ = [&](const FrameJob& job) { named_ += job.options->correction.empty() ? 0 : 1; };
  finder_ = [&, inner = finder_](const FrameJob& job) {
    inner(job);
    namer_(job);
  };
  start();
  step(1);
  EXPECT_EQ(named_, 3);
}

class OncePerTrack : public Cascades {
 protected:
  void SetUp() override {
    Cascades::SetUp();
    spec_.stages[0].track.emplace();
    spec_.stages[1].once_per_track = true;
  }
};

TEST_F(OncePerTrack, RunsOnceThoughManyFramesAreInFlight) {
  for (const FrameResult& frame : run_film(60)) {
    EXPECT_THAT(frame.stages[0].tracks, ElementsAre(1, 2));
    EXPECT_EQ(frame.stages[0].parts.at(1).at(0).repeated, frame.picture.index > 0);
    EXPECT_EQ(said(frame, 1).class_id, 1);
    EXPECT_EQ(said(frame, 1).score, dog_box.left);
  }
  EXPECT_EQ(named_, 2);
}

TEST_F(OncePerTrack, RunsOnceUnderACapOfLessThanAFrameASecond) {
  spec_.sources[0].max_fps = 0.5;
  start();
  for (const int number : {1, 61, 121})
    EXPECT_THAT(step(number).stages[0].tracks, ElementsAre(1, 2));
  EXPECT_EQ(named_, 2);
}

TEST_F(OncePerTrack, IsTriedAgainAfterAFailure) {
  namer_ = [&](const FrameJob& job) {
    if (number_of(job.frame) < 3) throw Error(ErrorCode::internal, "a launch failed");
    name(job);
  };
  start();
  for (const int number : {1, 2}) EXPECT_TRUE(step(number).stages[0].parts[0].at(0).result.error);
  for (const int number : {3, 4}) EXPECT_EQ(said(step(number), 0).class_id, 3);
}

TEST_F(OncePerTrack, EachSourceHasItsOwnTracksAndANewTrackIsAskedAbout) {
  spec_.sources.push_back({"yard"});
  start();
  step(1);
  feed("yard", 2, 2);
  EXPECT_EQ(said(results("yard", 1)[0], 0).class_id, 2);
  const FrameResult later = step(100);
  EXPECT_THAT(later.stages[0].tracks, ElementsAre(3, 4));
  EXPECT_EQ(said(later, 0).class_id, 100);
}

TEST_F(OncePerTrack, WeakBoxesAreReportedOnlyWhereTheyContinueATrack) {
  finder_ = [](const FrameJob& job) {
    EXPECT_EQ(job.options->confidence, TrackOptions().low_score);
    job.result->detections = {{1, 0.2F, dog_box},
                              {0, number_of(job.frame) == 1 ? 1 : 0.2F, cat_box}};
  };
  for (const FrameResult& frame : run_film(3)) {
    EXPECT_THAT(frame.stages[0].tracks, ElementsAre(1));
    EXPECT_THAT(frame.stages[0].result.detections, SizeIs(1));
    EXPECT_EQ(said(frame, 0).score, cat_box.left);
  }
}

TEST_F(OncePerTrack, TheStagesBelowItAreRepeatedWithIt) {
  spec_.stages[1] = {.name = "inner", .model = "finder", .from = "finder", .once_per_track = true};
  spec_.stages.push_back({.model = "namer", .from = "inner", .from_classes = {"cat"}});
  const StageResult deep = run_film(20).back().stages[0].parts.at(1).at(0).parts.at(0).at(0);
  EXPECT_TRUE(deep.repeated);
  EXPECT_EQ(deep.result.classes.at(0).class_id, 1);
  EXPECT_EQ(named_, 2);
}

}  // namespace
}  // namespace framewell::test
