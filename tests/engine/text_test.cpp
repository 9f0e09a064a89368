#include <cmath>
#include <random>

#include "core/elements.hpp"
#include "engine/fixtures.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Rgb = std::array<std::uint8_t, 3>;

constexpr int line_height = 16;
constexpr int step_width = 8;

Frame painted(int width, int height, const std::function<Rgb(int x, int y)>& color) {
  const auto pixels = std::make_shared<std::vector<Rgb>>();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) pixels->push_back(color(x, y));
  }
  return Frame({.width = width, .height = height, .planes = {{{pixels->data()}}}}, pixels);
}

/// In the toy script, a letter is a square of red, green or blue, a space is white, and a grey
/// square stands between repeats.
Rgb ink_of(char letter) {
  if (letter == '-') return {128, 128, 128};
  const auto level = [&](char own) -> std::uint8_t {
    return letter == own || letter == ' ' ? 255 : 0;
  };
  return {level('r'), level('g'), level('b')};
}

Frame written(const std::string& text) {
  return painted(static_cast<int>(text.size()) * line_height, line_height,
                 [&](int x, int) { return ink_of(text[x / line_height]); });
}

std::string pointwise(ModelBuilder& model, const std::string& x, const std::vector<float>& weights,
                      const std::vector<float>& bias) {
  return model.node(
      "Conv",
      {x, model.constant(tensor_of(DataType::float32, {std::ssize(bias), 3, 1, 1}, weights)),
       model.constant(tensor_of(DataType::float32, {std::ssize(bias)}, bias))});
}

/// Reads the toy script. Its scores depend on the mean of the whole input, and so on the padding.
ModelBuilder recogniser(bool probabilities = true, bool dictionary = true) {
  ModelBuilder model;
  const Shape window{line_height, step_width};
  const auto steps = model.node("AveragePool", {model.input("x", {-1, 3, line_height, -1})},
                                {{"kernel_shape", window}, {"strides", window}});
  // The blank, red, green, blue and the space, from blue, green and red.
  const auto logits =
      pointwise(model, steps, {0, 0, 0, -2, -2, 2, -2, 2, -2, 2, -2, -2, 2, 2, 2}, {3, 0, 0, 0, 0});
  const auto gain = model.node(
      "Add", {model.node("ReduceMean", {model.node("Abs", {steps})}, {{"axes", Shape{1, 2, 3}}}),
              model.scalar(1)});
  auto y =
      model.node("Transpose",
                 {model.node("Squeeze", {model.node("Mul", {logits, gain}), model.integers({2})})},
                 {{"perm", Shape{0, 2, 1}}});
  model.output("y", probabilities ? model.node("Softmax", {y}) : y, {-1, -1, 5});
  if (dictionary) model.metadata("character", "r\ng\n蓝");
  return model;
}

/// Calls all that is bright text, under the names that PaddleOCR's export has.
ModelBuilder text_detector() {
  ModelBuilder model;
  const auto logits = pointwise(model, model.input("x", {-1, 3, -1, -1}), {2, 2, 2}, {-4});
  model.output("sigmoid_0.tmp_0", model.node("Sigmoid", {logits}), {-1, 1, -1, -1});
  return model;
}

const ModelOptions short_lines{.max_batch = 2, .input = {.width = 320}};

TEST_P(EngineOn, TextIsCollapsedAndSpelledFromTheDictionary) {
  for (const bool probabilities : {true, false}) {
    const Engine engine = load(recogniser(probabilities), short_lines);
    EXPECT_EQ(engine.info().head, Head::ctc);
    const Result result = engine.infer(written("rr-r gb-"));
    EXPECT_EQ(result.text.utf8, "rr g蓝");
    EXPECT_TRUE(result.classes.empty());
    // Six of the twenty squares have ink, and a colour's rivals are the blank and three at -2.
    const double gain = 1.3;
    const double ink = 1 / (1 + std::exp(-3 * gain) + 3 * std::exp(-8 * gain));
    EXPECT_NEAR(result.text.score, ink, 2e-3);
    EXPECT_EQ(engine.infer(written("rgb"), {.classes = {2}}).text.utf8, "g");
    EXPECT_EQ(engine.infer(written("--")).text.utf8, "");
  }
}

TEST_P(EngineOn, ADictionaryFileKeepsItsSpacesAndBlankLines) {
  const auto read_with = [&](std::string_view dictionary) {
    ModelOptions options = short_lines;
    options.head = Head::ctc;
    options.labels = folder_.write("dictionary.txt", dictionary);
    return inspect(save(recogniser(true, false)), options).labels;
  };
  EXPECT_THAT(read_with("\xEF\xBB\xBF"
                        "a\r\n \r\nc\r\n\r\n"),
              ElementsAre("", "a", " ", "c", " "));
  EXPECT_THAT(read_with("\nbc \nd"), ElementsAre("", "", "bc ", "d", " "));
  EXPECT_THAT(read_with("a \n蓝\t\nc  \n   \n"), ElementsAre("", "a", "蓝", "c", " "));
  EXPECT_THAT(read_with("a\n\nd"), ElementsAre("", "a", "", "d", " "));
  EXPECT_THAT(read_with("<s>\nab\nc\nd"), ElementsAre("", "<s>", "ab", "c", "d"));
  // A line too many must not move every character on by one.
  EXPECT_THAT(read_with("\na\nb\n蓝\n"), ElementsAre("", "a", "b", "蓝", " "));
  EXPECT_THAT(read_with("blank\na\nb\n蓝\n"), ElementsAre("blank", "a", "b", "蓝", " "));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "line 2 of", [&] { read_with("a\n\nb\nc"); }));
  EXPECT_THAT(read_with("<blank>\na\nb\nc\n \n"), ElementsAre("<blank>", "a", "b", "c", " "));
  for (const char* wrong : {"a\nb\n", "a\nb\nc\nd\ne\nf"}) {
    EXPECT_TRUE(fails(ErrorCode::invalid_argument, "has 5 classes", [&] { read_with(wrong); }));
  }
  EXPECT_THAT(inspect(save(recogniser(true, false)), {.head = Head::ctc}).why_no_frames,
              HasSubstr("--labels"));
}

TEST_P(EngineOn, ACropReadsTheSameAloneAndBesideAMuchWiderOne) {
  const Engine engine = load(recogniser(), {.max_batch = 2, .input = {.width = 1280}});
  std::string long_text;
  for (int i = 0; i < 25; ++i) long_text += "rg ";
  const Frame page = written(long_text);
  const std::vector<Box> boxes{{0, 0, 32, 16}, {0, 0, 1200, 16}, {16, 0, 64, 16}};
  const Result alone = engine.infer(page, std::span(boxes).first(1)).at(0);
  const std::vector<Result> together = engine.infer(page, boxes);
  EXPECT_EQ(alone.text.utf8, "rg");
  EXPECT_EQ(together[0].text.utf8, "rg");
  EXPECT_NEAR(together[0].text.score, alone.text.score, 1e-4);
  EXPECT_EQ(together[0].timing.batch, 2);
  EXPECT_EQ(together[1].text.utf8, long_text);
  EXPECT_EQ(together[2].text.utf8, "g r");
  EXPECT_THAT(engine.prepare(written("rg")).shape(), ElementsAre(1, 3, 16, 320));
  EXPECT_THAT(engine.prepare(page).shape(), ElementsAre(1, 3, 16, 1280));
}

TEST_P(EngineOn, AThousandCropsOfMixedWidthsAreBatchedWithNothingBuiltAfterWarmup) {
  const Engine engine =
      load(recogniser(), {.ranges = {{"x", {{1, 3, 16, 320}, {16, 3, 16, 1280}}}}});
  std::string letters;
  for (int i = 0; i < 81; ++i) letters += "rg "[i % 3];
  const Frame page = written(letters);
  std::minstd_rand random(1);
  std::vector<Box> boxes(1000);
  for (Box& box : boxes) box = {0, 0, static_cast<float>(16 * (6 + random() % 75)), 16};
  boxes[0].right = 90;
  engine.infer(page, std::span(boxes).first(1));
  const EngineStats warm = engine.stats();
  const MemoryReport before = runtime_->memory();

  const std::vector<Result> results = engine.infer(page, boxes);
  for (std::size_t i = 1; i < boxes.size(); ++i) {
    ASSERT_EQ(results[i].text.utf8, letters.substr(0, static_cast<int>(boxes[i].right) / 16)) << i;
  }
  EXPECT_THAT(results[0].text.utf8, testing::StartsWith("rg rg"));
  const EngineStats after = engine.stats();
  EXPECT_GE(after.batches.at(16), 1000 / 16 - warm.compilations);
  EXPECT_EQ(after.compilations, warm.compilations);
  EXPECT_EQ(after.captures, warm.captures);
  // One pooled copy of the page serves them all.
  EXPECT_EQ(runtime_->memory().gpu.allocations, before.gpu.allocations);
  EXPECT_EQ(runtime_->memory().host.allocations, before.host.allocations);

  const Result too_long = engine.infer(page, std::vector<Box>{{0, 0, 1296, 16}}).at(0);
  EXPECT_THAT(too_long.error.value().what(), HasSubstr("range 1x3x16x320:16x3x16x1280"));
}

TEST_P(EngineOn, EachRegionHasItsOwnStatusAndItsCornersTurnItUpright) {
  const Engine engine = load(recogniser(), short_lines);
  // A row, and below it a column that reads downwards.
  const Frame page = painted(
      64, 80, [](int x, int y) { return ink_of(y < 16 ? "rg r"[x / 16] : "?g-gr"[y / 16]); });
  const std::vector<Quad> regions{{{{{0, 0}, {64, 0}, {64, 16}, {0, 16}}}},
                                  {{{{64, 16}, {0, 16}, {0, 0}, {64, 0}}}},
                                  {{{{0, 0}, {64, 16}, {64, 0}, {0, 16}}}},
                                  {{{{0, 16}, {16, 16}, {16, 80}, {0, 80}}}},
                                  {{{{70, 0}, {90, 0}, {90, 9}, {70, 9}}}},
                                  {{{{0, 0}, {NAN, 0}, {9, 9}, {0, 9}}}},
                                  {}};
  for (const auto& results : {engine.infer(page, regions), engine.submit(page, regions).get()}) {
    std::vector<std::string> texts;
    texts.reserve(results.size());
    for (const Result& result : results)
      texts.push_back(result.error ? result.error->what() : result.text.utf8);
    EXPECT_THAT(texts, ElementsAre("rg r", "r gr", HasSubstr("convex"), "ggr",
                                   HasSubstr("outside the frame of 64x80"), HasSubstr("finite"),
                                   HasSubstr("an area")));
  }
  EXPECT_THAT(engine.infer(page, std::vector<Box>{{64, 16, 0, 0}}).at(0).error.value().what(),
              HasSubstr("not a width and height"));
  // Each passes a corner of the frame aslant, on the outside and then on the inside.
  const std::vector<Quad> aslant{{{{{-30, 20}, {20, -30}, {10, -40}, {-40, 10}}}},
                                 {{{{-40, 10}, {10, -40}, {20, -30}, {-30, 20}}}},
                                 {{{{-30, 40}, {40, -30}, {10, -40}, {-40, 10}}}}};
  const std::vector<Result> passing = engine.infer(page, aslant);
  EXPECT_THAT(passing[0].error.value().what(), HasSubstr("outside the frame"));
  EXPECT_THAT(passing[1].error.value().what(), HasSubstr("outside the frame"));
  EXPECT_FALSE(passing[2].error);
  EXPECT_TRUE(engine.infer(Frame(), regions).at(0).error);
  EXPECT_TRUE(engine.submit(page, std::span<const Box>()).get().empty());
}

TEST_P(EngineOn, SubmittedRegionsOfABorrowedFrameSurviveItsOverwriting) {
  const Engine engine = load(recogniser(), short_lines);
  occupy_slots(engine, written("r"));
  std::vector<Rgb> pixels(32 * 16, ink_of('g'));
  auto results = engine.submit(Frame({.width = 32, .height = 16, .planes = {{{pixels.data()}}}}),
                               std::vector<Box>(3, {0, 0, 32, 16}));
  std::ranges::fill(pixels, ink_of('r'));
  gate_.open();
  for (const Result& result : results.get()) EXPECT_EQ(result.text.utf8, "g");
}

TEST_P(EngineOn, ABoxIsSeenAsIfItWereCutOut) {
  const Frame frame = noise_frame(90, 70, 1);
  FrameView cut = frame.view();
  cut.width = 41;
  cut.height = 23;
  cut.planes[0].data =
      static_cast<const std::byte*>(cut.planes[0].data) + 30 * cut.planes[0].pitch + 3 * 17;
  const Quad box{{{{17, 30}, {58, 30}, {58, 53}, {17, 53}}}};
  for (const Resize resize : {Resize::letterbox, Resize::stretch, Resize::crop}) {
    const Engine engine = load(relu_model({1, 3, 48, 64}),
                               {.max_batch = 1, .head = Head::raw, .input = {.resize = resize}});
    const Tensor expected = engine.prepare(Frame(cut));
    EXPECT_LT(relative_error(engine.prepare(frame, box), expected), 1e-4);
    EXPECT_LT(relative_error(engine.infer(frame, {&box, 1}).at(0).outputs.at("y"), expected), 1e-4);
  }
}

TEST_P(EngineOn, AQuadrilateralIsWarpedInPerspective) {
  const Engine engine =
      load(relu_model({1, 3, 31, 31}), {.max_batch = 1, .head = Head::raw, .input = {.scale = 1}});
  const Frame ramps = painted(200, 200, [](int x, int y) {
    return Rgb{static_cast<std::uint8_t>(x), static_cast<std::uint8_t>(y), 0};
  });
  const Tensor seen = engine.prepare(ramps, Quad{{{{80, 20}, {120, 20}, {180, 180}, {20, 180}}}});
  // The middle is where the diagonals cross, a fifth of the way down; blending corners gives half.
  EXPECT_NEAR(seen.floats()[15 * 31 + 15] + 0.5F, 100, 0.1);
  EXPECT_NEAR(seen.floats()[31 * 31 + 15 * 31 + 15] + 0.5F, 52, 0.1);
}

TEST_P(EngineOn, LinesAreFoundInTheFramesPixelsAtAnySize) {
  const Engine engine =
      load(text_detector(), {.max_batch = 2, .input = {.width = 192, .height = 192}});
  EXPECT_EQ(engine.info().head, Head::db);
  const EngineStats warm = engine.stats();
  // The first two keep their size, and the others are halved.
  for (const auto& [width, height] : {std::pair{64, 64}, {160, 96}, {384, 192}, {128, 384}}) {
    const float unit = std::max(width, height) > 192 ? 2 : 1;
    const auto bar = [&](int x, int y) {
      return ink_of(x >= 16 * unit && x < 47 * unit && y >= 30 * unit && y < 41 * unit ? ' ' : '?');
    };
    const Frame frame = painted(width, height, bar);
    const std::vector<Result> results =
        engine.infer(std::vector{noise_frame(width, height, 1), frame});
    ASSERT_EQ(results[1].lines.size(), 1) << width;
    // Its centres span 30 by 10, so it grows by 1.5 * 300 / 80.
    const auto& corners = results[1].lines[0].quad.corners;
    EXPECT_NEAR(corners[0].x, (16 - 5.625) * unit, 0.01);
    EXPECT_NEAR(corners[0].y, (30 - 5.625) * unit, 0.01);
    EXPECT_NEAR(corners[2].x, (46 + 5.625) * unit, 0.01);
    EXPECT_NEAR(corners[2].y, (40 + 5.625) * unit, 0.01);
    EXPECT_GT(results[1].lines[0].score, 0.99);
  }
  if (on_gpu()) {
    EXPECT_EQ(engine.stats().compilations, warm.compilations);
  }

  const Frame page = painted(300, 300, [](int x, int y) {
    return ink_of(x >= 216 && x < 247 && y >= 130 && y < 141 ? ' ' : '?');
  });
  const Point corner =
      engine.infer(page, std::vector<Box>{{200, 100, 264, 164}}).at(0).lines.at(0).quad.corners[0];
  EXPECT_NEAR(corner.x, 216 - 5.625, 0.01);
  EXPECT_NEAR(corner.y, 130 - 5.625, 0.01);
}

TEST_P(EngineOn, RtDetrsOwnExportTakesFramesAndRegions) {
  ModelBuilder model;
  const auto images = model.input("images", {-1, 3, 32, 64});
  const auto sizes =
      model.node("Cast", {model.input("orig_target_sizes", {-1, 2}, DataType::int64)},
                 {{"to", std::int64_t{1}}});
  const auto colors =
      model.node("ReduceMean", {images}, {{"axes", Shape{2, 3}}, {"keepdims", std::int64_t{0}}});
  const auto nothing =
      model.node("Cast", {model.node("Floor", {model.node("Mul", {colors, model.scalar(0.5F)})})},
                 {{"to", std::int64_t{7}}});
  const auto scale = model.node(
      "Unsqueeze",
      {model.node("Concat", {sizes, sizes}, {{"axis", std::int64_t{1}}}), model.integers({1})});
  const auto boxes = tensor_of<float>(DataType::float32, {3, 4},
                                      {0, 0, 1, 1, 0.25F, 0.5F, 0.5F, 0.75F, 0, 0, 1, 1});
  model.output("labels", model.node("Add", {nothing, model.integers({3, 17, -1})}), {},
               DataType::int64);
  model.output("boxes", model.node("Mul", {scale, model.constant(boxes)}));
  model.output("scores", colors);
  const Engine engine = load(model, {.max_batch = 2});
  EXPECT_EQ(engine.info().head, Head::detr);

  const Frame frame = painted(200, 100, [](int, int) { return Rgb{0, 204, 255}; });
  const auto expect_one = [](const Result& result, const Box& box) {
    ASSERT_EQ(result.detections.size(), 1);
    const auto& [class_id, score, found] = result.detections[0];
    EXPECT_EQ(class_id, 17);
    EXPECT_NEAR(score, 0.8, 1e-3);
    EXPECT_THAT(
        (std::array{found.left, found.top, found.right, found.bottom}),
        testing::Pointwise(testing::FloatNear(0.01F), {box.left, box.top, box.right, box.bottom}));
  };
  expect_one(engine.infer(frame), {50, 50, 100, 75});
  for (const Result& result : engine.infer(frame, std::vector<Box>(2, {100, 20, 180, 60}))) {
    expect_one(result, {120, 40, 140, 50});
  }
}

}  // namespace
}  // namespace framewell::test
