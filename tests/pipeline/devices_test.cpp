#include <framewell/pipeline.hpp>

#include "support/support.hpp"

namespace framewell::test {
namespace {

/// Trained models and real footage, on the device that the parameter names.
class PipelineOn : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    FRAMEWELL_NEEDS_DATA();
    try {
      runtime_.emplace(RuntimeOptions{GetParam()});
    } catch (const Error& error) {
      if (GetParam() == "cpu" || error.code() != ErrorCode::device_unavailable) throw;
      skip_without_gpu(error.what());
    }
    spec_.models["detector"] = {data_file("models/coco_detector.onnx"), {.max_batch = 2}};
    spec_.stages = {{.model = "detector", .classes = {"person"}, .request = {.confidence = 0.6F}}};
  }

  void add_classifier() {
    spec_.models["classifier"] = {
        data_file("models/ppocr_cls.onnx"),
        {.max_batch = 2, .head = Head::classification, .input = {.width = 192, .height = 48}}};
    spec_.stages.push_back({.model = "classifier", .from = "detector"});
  }

  std::optional<Runtime> runtime_;
  PipelineSpec spec_;
};

TEST_P(PipelineOn, ACascadeGivesWhatItsEnginesGiveByHand) {
  add_classifier();
  std::vector<FrameResult> results;
  Pipeline pipeline(*runtime_, spec_, {[&](const FrameResult& one) { results.push_back(one); }});
  pipeline.add_source({.location = data_file("media/astronaut.png")});
  pipeline.wait();
  pipeline.add_source({.name = "fed"});
  const Frame photograph = results.at(0).picture.frame;
  pipeline.feed("fed", runtime_->upload(photograph));
  pipeline.stop();

  const Result found = pipeline.engine("detector").infer(photograph, {0.6F, 0.45F, {0}});
  ASSERT_FALSE(found.detections.empty());
  const Box box = found.detections[0].box;
  const Result named = pipeline.engine("classifier").infer(photograph, std::span(&box, 1)).at(0);
  ASSERT_EQ(results.size(), 2U);
  for (const FrameResult& result : results) {
    const StageResult& first = result.stages.at(0);
    ASSERT_EQ(first.parts.size(), found.detections.size());
    EXPECT_NEAR(first.result.detections[0].box.right, box.right, 0.5);
    const ClassScore& best = first.parts[0].at(0).result.classes.at(0);
    EXPECT_EQ(best.class_id, named.classes.at(0).class_id);
    EXPECT_NEAR(best.score, named.classes[0].score, 0.01);
  }
}

TEST_P(PipelineOn, APersonKeepsOneIdThroughDipsInScore) {
  add_classifier();
  spec_.stages[0].track.emplace();
  spec_.stages[1].once_per_track = true;
  spec_.sources = {{.location = data_file("media/people.mp4"), .frames = 200}};
  std::map<std::int64_t, std::vector<std::int64_t>> frames_of;
  std::int64_t asked = 0;
  Pipeline(*runtime_, spec_, {[&](const FrameResult& frame) {
    const StageResult& found = frame.stages.at(0);
    for (std::size_t i = 0; i < found.tracks.size(); ++i) {
      frames_of[found.tracks[i]].push_back(frame.picture.index);
      asked += found.parts.at(i).at(0).repeated ? 0 : 1;
    }
  }}).wait();
  EXPECT_EQ(asked, std::ssize(frames_of));
  // One person walks through. The detector has a glimpse of them at frame 61, and loses them again.
  ASSERT_THAT(frames_of, testing::SizeIs(testing::AnyOf(1, 2)));
  const std::vector<std::int64_t>& walk = frames_of.rbegin()->second;
  EXPECT_LE(walk.front(), 67);
  EXPECT_GE(walk.back(), 195);
  EXPECT_EQ(std::ssize(walk), walk.back() - walk.front() + 1);
}

INSTANTIATE_TEST_SUITE_P(Each, PipelineOn, testing::Values("cpu", "cuda"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace framewell::test
