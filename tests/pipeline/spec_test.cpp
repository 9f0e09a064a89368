#include <cmath>

#include "pipeline/studio.hpp"

namespace framewell::test {
namespace {

struct Mistake {
  std::string message;
  std::function<void(PipelineSpec&)> make;
};

using Specs = Studio;

TEST_F(Specs, MistakesAreNamedBeforeAnyModelLoads) {
  spec_.stages = {{.model = "finder", .origin = "site.toml:3"},
                  {.model = "namer", .from = "finder", .origin = "site.toml:9"}};
  spec_.sources[0].origin = "site.toml:20";
  using Spec = PipelineSpec;
  const std::vector<Mistake> mistakes{
      {"at least one stage", [](Spec& s) { s.stages.clear(); }},
      {"site.toml:9: stage 'namr': there is no model 'namr'; did you mean 'namer'?",
       [](Spec& s) { s.stages[1].model = "namr"; }},
      {"no earlier stage 'findr'; did you mean 'finder'?",
       [](Spec& s) { s.stages[1].from = "findr"; }},
      {"no earlier stage 'finder'", [](Spec& s) { s.stages[0].from = "finder"; }},
      {"an earlier stage has this name", [](Spec& s) { s.stages[1].name = "finder"; }},
      {"no source 'dor'; did you mean 'door'?", [](Spec& s) { s.stages[0].sources = {"dor"}; }},
      {"site.toml:3: stage 'finder': there is no class 'dogs'; did you mean 'dog'?",
       [](Spec& s) { s.stages[0].classes = {"dogs"}; }},
      {"site.toml:9: stage 'namer': there is no class 'Cat'; did you mean 'cat'?",
       [](Spec& s) { s.stages[1].from_classes = {"Cat"}; }},
      {"site.toml:9: stage 'namer': from_classes has 'dog', which 'finder' does not report",
       [](Spec& s) {
         s.stages[0].request.classes = {0};
         s.stages[1].from_classes = {"cat", "dog"};
       }},
      {"there is no class 2", [](Spec& s) { s.stages[0].request.classes = {2}; }},
      {"from_classes needs `from`", [](Spec& s) { s.stages[0].from_classes = {"cat"}; }},
      {"confidence threshold is 25", [](Spec& s) { s.stages[0].request.confidence = 25; }},
      {"finds no boxes or lines",
       [](Spec& s) {
         s.stages.push_back({"third", "namer", "namer"});
       }},
      {"only boxes can be tracked", [](Spec& s) { s.stages[1].track.emplace(); }},
      {"a stage that tracks", [](Spec& s) { s.stages[1].once_per_track = true; }},
      {"min_iou is 1", [](Spec& s) { s.stages[0].track = {.min_iou = 1}; }},
      {"runs only once",
       [](Spec& s) {
         s.stages[0].track = s.stages[1].track = TrackOptions();
         s.stages[1].once_per_track = true;
       }},
      {"site.toml:20: source 'door': the weight is 0", [](Spec& s) { s.sources[0].weight = 0; }},
      {"max_fps is nan", [](Spec& s) { s.sources[0].max_fps = NAN; }},
      {"frames is 0", [](Spec& s) { s.sources[0].frames = 0; }},
      {"a name or a location", [](Spec& s) { s.sources.emplace_back(); }},
      {"an earlier source has this name", [](Spec& s) { s.sources.push_back({"door"}); }},
      {"source 'yard': no stage has it",
       [](Spec& s) {
         s.sources.push_back({"yard"});
         s.stages[0].sources = {"door"};
       }},
  };
  const Spec good = spec_;
  for (const auto& [message, make] : mistakes) {
    make(spec_ = good);
    EXPECT_TRUE(fails(ErrorCode::invalid_argument, message, [&] { start(); }));
  }
  spec_ = good;
  spec_.models["namer"] = {.path = folder_.path() / "absent.onnx", .origin = "site.toml:1"};
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "site.toml:1: ", [&] { start(); }));
  EXPECT_EQ(loaded_batches_, 0);

  spec_ = good;
  start();
  EXPECT_GT(loaded_batches_, 0);
}

}  // namespace
}  // namespace framewell::test
