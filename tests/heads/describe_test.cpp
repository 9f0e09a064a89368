#include <cmath>

#include "heads/specs.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
constexpr ErrorCode invalid = ErrorCode::invalid_argument;

Metadata names(int count, Metadata others = {}) {
  std::string text = "{";
  for (int index = 0; index < count; ++index) text += std::to_string(index) + ": 'a', ";
  others["names"] = text + "}";
  return others;
}

std::string why_not(const Signature& model, const ModelOptions& options = {}) {
  try {
    return "recognised as " + std::string(to_string(describe(model, options).head.kind));
  } catch (const std::domain_error& error) {
    return error.what();
  }
}

Signature two_classes(Metadata metadata = {}) {
  return {{output({1, 6, 8400})}, std::move(metadata)};
}

TEST(Recognition, KnowsTheCommonExports) {
  struct Case {
    Signature model;
    Head kind;
    int classes;
  };
  const TensorInfo boxes = output({1, 300, 4}, "pred_boxes");
  const TensorInfo tokens = output({1, 50, 768}, "last_hidden_state");
  const std::vector<Case> cases{
      {{{output({1, 84, 8400})}}, Head::yolov8, 80},
      {{{output({1, 5, 8400})}}, Head::yolov8, 1},
      {{{output({1, 6, 8500})}}, Head::yolov8, 2},
      {{{output({1, 84, 484})}, names(80, {{"task", "detect"}})}, Head::yolov8, 80},
      {{{output({1, 8400, 84})}}, Head::yolov8, 80},
      {{{output({1, 8400, 7})}, names(3)}, Head::yolov8, 3},
      {{{output({1, 8400, 7})}, names(2)}, Head::yolox, 2},
      {{{output({1, 8400, 85})}}, Head::yolox, 80},
      {{{output({1, 25200, 85})}}, Head::yolov5, 80},
      {{{output({1, 25200, 6}), output({1, 3, 80, 80, 6})}}, Head::yolov5, 1},
      {{{output({1, 300, 6})}, names(80)}, Head::yolo_end_to_end, 80},
      {{{output({1, 84, 6})}, names(80, {{"end2end", "True"}})}, Head::yolo_end_to_end, 80},
      {{{output({1, 300, 6})}}, Head::yolo_end_to_end, 1000},
      {{{output({1, 100, 92}, "logits"), output({1, 100, 4})}}, Head::detr, 91},
      {{{boxes, output({1, 300, 80})}}, Head::detr, 80},
      {{{boxes, output({1, 300, 4})}, names(3)}, Head::detr, 3},
      {{{boxes, output({1, 300, 9})}, {{"activation", "softmax"}}}, Head::detr, 8},
      {{{output({1, 300, 84})}, {{"description", "Ultralytics rtdetr-l model"}}}, Head::detr, 80},
      {{{output({1, 1000})}}, Head::classification, 1000},
      {{{output({1, 1000, 1, 1})}}, Head::classification, 1000},
      {{{output({1, 2}, "softmax_0.tmp_0")}}, Head::classification, 2},
      {{{output({1, 128})}, {{"task", "classify"}}}, Head::classification, 128},
      {{{output({1, 512}, "image_embeds")}}, Head::embedding, 0},
      {{{output({1, 197, 768}), output({1, 768})}, {{"head", "embedding"}}}, Head::embedding, 0},
      {{{output({1, 512}, "image_embeds"), tokens}}, Head::embedding, 0},
      {{{tokens, output({1, 768}, "pooler_output")}}, Head::embedding, 0},
      {{{tokens, output({1, 768}, "pooler_output"), output({1, 9}, "logits")}}, Head::raw, 0},
      {{{output({1, 56, 8400})}, names(1, {{"task", "pose"}})}, Head::raw, 0},
      {{{output({1, 21, 64, 64})}}, Head::raw, 0},
      {{{output({7, 84, 8400})}}, Head::raw, 0},
      {{{{"ids", DataType::int64, {1, 1000}}}}, Head::raw, 0},
      {{std::vector(12, output({1, 1600, 1}))}, Head::raw, 0}};
  for (std::size_t index = 0; index < cases.size(); ++index) {
    SCOPED_TRACE(index);
    const VisionSpec vision = describe(cases[index].model);
    EXPECT_EQ(to_string(vision.head.kind), to_string(cases[index].kind));
    EXPECT_EQ(vision.head.classes, cases[index].classes);
    EXPECT_EQ(vision.labels.size(), cases[index].classes);
  }
}

TEST(Recognition, AnAmbiguousModelAsksForTheFlagWhichSettlesIt) {
  const std::vector<std::pair<Signature, Head>> cases{
      {{{output({1, 8400, 7})}}, Head::yolox},
      {{{output({1, 512})}}, Head::embedding},
      {{{output({1, 40, 500})}}, Head::yolov8},
      {{{output({1, 900, 2}), output({1, 900, 4})}}, Head::detr}};
  for (const auto& [model, kind] : cases) {
    EXPECT_THAT(why_not(model), HasSubstr("--head"));
    EXPECT_EQ(describe(model, {.head = kind}).head.kind, kind);
  }
}

TEST(Recognition, AHeadThatDoesNotFitIsRefused) {
  for (const Head kind : {Head::yolo_end_to_end, Head::classification, Head::embedding}) {
    EXPECT_TRUE(fails(invalid, "[1,6,8400]", [&] { describe(two_classes(), {.head = kind}); }));
  }
  EXPECT_TRUE(fails(invalid, "[N,8400,5+classes]", [] {
    describe({{output({1, 25200, 85})}}, {.head = Head::yolox});
  }));
  EXPECT_THAT(why_not(two_classes({{"head", "classification"}})), HasSubstr("--head"));
}

TEST(Recognition, NoHeadMisreadsOneOutputOfSeveral) {
  const Signature nas{{output({1, 8400, 4}), output({1, 8400, 80})}};
  const Signature masks{{output({1, 116, 8400}), output({1, 32, 160, 160})}};
  const Signature pose{{output({1, 56, 8400})}, {{"task", "pose"}}};
  for (const Signature& model : {nas, masks, pose, Signature{{nas.outputs[0]}}}) {
    for (const Head kind : {Head::yolov5, Head::yolov8, Head::yolox}) {
      EXPECT_TRUE(fails(invalid, "--head", [&] { describe(model, {.head = kind}); }));
    }
  }
  EXPECT_TRUE(fails(invalid, "--head", [&] { describe(nas, {.head = Head::detr}); }));
  const Signature twice{{output({1, 84, 8400}), output({1, 84, 8400})}, names(80)};
  EXPECT_EQ(describe(twice, {.head = Head::yolov8}).head.classes, 80);

  const Signature named{{output({1, 512}, "features"), output({1, 10}, "logits")}};
  EXPECT_EQ(describe(named, {.head = Head::classification}).head.classes, 10);
  EXPECT_TRUE(fails(invalid, "[1,512]", [] {
    describe({{output({1, 512}), output({1, 10})}}, {.head = Head::classification});
  }));

  EXPECT_THAT(why_not(nas), HasSubstr("no head decodes; pass --head raw"));
  EXPECT_THAT(why_not({{output({1, 900, 2}), output({1, 900, 4})}}),
              HasSubstr("--head with detr or raw"));
}

TEST(Preparation, ComesFromOptionsThenMetadataThenTheHead) {
  const Preparation yolo = describe(two_classes()).preparation;
  EXPECT_EQ(yolo.resize, Resize::letterbox);
  EXPECT_FLOAT_EQ(yolo.scale, 1.0F / 255);

  Signature model{{output({1, 8400, 85})}};
  const Preparation yolox = describe(model).preparation;
  EXPECT_EQ(yolox.resize, Resize::letterbox_corner);
  EXPECT_EQ(yolox.order, ChannelOrder::bgr);
  EXPECT_EQ(yolox.scale, 1);

  model.metadata = {{"resize", "stretch"},
                    {"order", "rgb"},
                    {"scale", "5e-1"},
                    {"mean", "[1, 2.5, 3]"},
                    {"std", "2"}};
  const Preparation chosen =
      describe(model, {.input = {.resize = Resize::crop, .padding = 0}}).preparation;
  EXPECT_EQ(chosen.resize, Resize::crop);
  EXPECT_EQ(chosen.order, ChannelOrder::rgb);
  EXPECT_EQ(chosen.scale, 0.5F);
  EXPECT_THAT(chosen.mean, ElementsAre(1, 2.5, 3));
  EXPECT_THAT(chosen.deviation, ElementsAre(2, 2, 2));
  EXPECT_EQ(chosen.padding, 0);
}

TEST(Preparation, AClassifierGetsImageNetsStatisticsUnlessItIsUltralyticsOrTakesBytes) {
  Signature model{{output({1, 1000})}};
  EXPECT_EQ(describe(model).preparation.mean[0], 0.485F);
  EXPECT_EQ(describe(model, {.input = {.order = ChannelOrder::bgr}}).preparation.mean[0], 0.406F);
  EXPECT_EQ(describe({model.outputs, {{"task", "classify"}}}).preparation.mean[0], 0);

  model.input = {"x", DataType::uint8, {1, 200, 300, 3}};
  const VisionSpec bytes = describe(model);
  EXPECT_TRUE(bytes.channels_last);
  EXPECT_EQ(bytes.preparation.width, 300);
  EXPECT_EQ(bytes.preparation.scale, 1);
  EXPECT_EQ(bytes.preparation.mean[0], 0);
}

TEST(Preparation, FaultyMetadataNamesTheFlagThatMendsIt) {
  for (const char* text : {"", "[1, 2]", "[1, 2, 3", "nan", "0", "1e99", "1 2"}) {
    const Signature model = two_classes({{"std", text}});
    EXPECT_THAT(why_not(model), HasSubstr("--std")) << text;
    EXPECT_EQ(describe(model, {.input = {.deviation = {{2, 2, 2}}}}).preparation.deviation[1], 2);
  }
  EXPECT_THAT(why_not(two_classes({{"resize", "squash"}})), HasSubstr("letterbox-corner"));
  EXPECT_TRUE(fails(invalid, "--std", [] {
    describe(two_classes(), {.input = {.deviation = {{1, 0, 1}}}});
  }));
  EXPECT_TRUE(
      fails(invalid, "--padding", [] { describe(two_classes(), {.input = {.padding = NAN}}); }));
}

TEST(InputShape, OpenSidesComeFromOptionsOrMetadata) {
  const auto shape = [](const Shape& declared, const Metadata& metadata = {},
                        const InputOptions& options = {}) {
    return image_input_shape({output(declared)}, metadata, options);
  };
  const Metadata sized{{"imgsz", "[480, 640]"}};
  EXPECT_THAT(shape({-1, 3, -1, -1}, sized), ElementsAre(1, 3, 480, 640));
  EXPECT_THAT(shape({4, -1, -1, 3}, sized, {96, 32}), ElementsAre(4, 32, 96, 3));
  EXPECT_THAT(shape({-1, -1, 8, 9}, sized), ElementsAre(1, 3, 8, 9));
  EXPECT_TRUE(fails(invalid, "--size WxH", [&] { shape({1, 3, 48, -1}); }));
  EXPECT_TRUE(fails(invalid, "fixed", [&] { shape({1, 3, 8, 8}, {}, {9, 8}); }));
  EXPECT_TRUE(fails(invalid, "width is 0", [&] { shape({1, 3, -1, -1}, {}, {0, 8}); }));
  EXPECT_TRUE(fails(ErrorCode::limit_exceeded, "16384", [&] {
    shape({1, 3, -1, -1}, {}, {99999, 8});
  }));
  EXPECT_TRUE(fails(invalid, "not an image", [&] { shape({1, 8, 8, 8}); }));
  EXPECT_TRUE(fails(invalid, "not an image", [&] { shape({1, 3}); }));
  EXPECT_TRUE(fails(invalid, "0 inputs", [] { image_input_shape({}, {}, {}); }));
}

TEST(Labels, ComeFromPythonOrJsonMetadata) {
  const auto labels = [](const char* text) {
    return describe(two_classes({{"names", text}})).labels;
  };
  EXPECT_THAT(labels(R"({0: "it's", 1: 'a, \'b\': "c"\\'})"),
              ElementsAre("it's", R"(a, 'b': "c"\)"));
  EXPECT_THAT(labels(R"({0: '\xa0\t', 1: '猫\U0001f600'})"), ElementsAre("\u00a0\t", "猫😀"));
  EXPECT_THAT(labels(R"({"1": "\ud83d\ude00", "0": "\u732b\/"})"), ElementsAre("猫/", "😀"));
  EXPECT_THAT(labels("[\"cat\",\n \"dog\"]"), ElementsAre("cat", "dog"));
  EXPECT_THAT(labels("{1: 'dog'}"), ElementsAre("0", "dog"));
  EXPECT_THAT(describe(two_classes()).labels, ElementsAre("0", "1"));
}

TEST(Labels, DamagedMetadataAsksForAFile) {
  const std::string whole = R"({0: 'a\u00e9', "1": "\ud83d\ude00"})";
  std::vector<std::string> texts{"{-1: 'a'}",          "{999999999: 'a'}", "['a' 'b']",
                                 R"(['\ud83d', 'b'])", R"(['\q', 'b'])",   "['a', 'b'] c"};
  for (std::size_t size = 0; size < whole.size(); ++size) texts.push_back(whole.substr(0, size));
  for (const std::string& text : texts) {
    EXPECT_THAT(why_not(two_classes({{"names", text}})), HasSubstr("--labels")) << text;
  }
  EXPECT_THAT(why_not(two_classes(names(5)), {.head = Head::yolov8}), HasSubstr("names 5 classes"));
}

TEST(Labels, AFileIsReadAsUsersSaveIt) {
  const TempFolder folder;
  for (const char* text :
       {"traffic light\nété", "\xEF\xBB\xBFtraffic light \r\n\r\nété\r\n\r\n \n"}) {
    EXPECT_THAT(describe(two_classes({{"names", "{"}}), {.labels = folder.write("a", text)}).labels,
                ElementsAre("traffic light", "été"));
  }
  EXPECT_EQ(describe({{output({1, 8400, 7})}}, {.labels = folder.write("b", "a\nb\nc")}).head.kind,
            Head::yolov8);
}

TEST(Labels, AWrongFileIsRefused) {
  const TempFolder folder;
  const auto refused = [&](std::string_view bytes, std::string_view message,
                           const Signature& model = two_classes()) {
    return fails(invalid, message, [&] { describe(model, {.labels = folder.write("a", bytes)}); });
  };
  EXPECT_TRUE(refused("cat\n", "has 1 names, but the model's yolov8 head has 2"));
  EXPECT_TRUE(
      refused("a\nb\nc", "has 2 classes", {{output({1, 100, 3}, "logits"), output({1, 100, 4})}}));
  EXPECT_TRUE(refused("\r\n", "empty"));
  EXPECT_TRUE(refused(std::string_view("\xFF\xFEx\0\n\0y\0", 8), "UTF-8"));
  EXPECT_TRUE(refused("\xE9t\xE9\nhiver", "UTF-8"));
  EXPECT_TRUE(fails(invalid, "absent",
                    [&] { describe(two_classes(), {.labels = folder.path() / "absent"}); }));
}

}  // namespace
}  // namespace framewell::test
