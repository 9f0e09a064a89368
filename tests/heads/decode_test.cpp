#include <cmath>

#include "core/elements.hpp"
#include "heads/specs.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;
using Rows = std::vector<std::vector<float>>;

constexpr Placement whole{.frame_width = 64, .frame_height = 32};

/// [1,cells,values], or its transpose.
Tensor table(const Rows& cells, bool transposed = false, DataType type = DataType::float32) {
  const auto rows = std::ssize(cells);
  const auto columns = std::ssize(cells[0]);
  std::vector<float> values(rows * columns);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      values[transposed ? column * rows + row : row * columns + column] = cells[row][column];
    }
  }
  return tensor_of(type, transposed ? Shape{1, columns, rows} : Shape{1, rows, columns}, values);
}

Result run(Head kind, const std::vector<Tensor>& outputs, const RequestOptions& options = {},
           const Placement& placement = whole, const Metadata& metadata = {}) {
  std::vector<Shape> shapes;
  shapes.reserve(outputs.size());
  for (const Tensor& tensor : outputs) shapes.push_back(tensor.shape());
  Result result;
  decode(head_of(kind, shapes, 64, 32, metadata), outputs, static_cast<int>(shapes[0][0]) - 1,
         placement, options, result);
  return result;
}

testing::Matcher<Detection> found(int class_id, float score, const Box& box) {
  const auto near = [](float value) { return testing::FloatNear(value, 1e-3F); };
  return testing::FieldsAre(
      class_id, near(score),
      testing::FieldsAre(near(box.left), near(box.top), near(box.right), near(box.bottom)));
}

testing::Matcher<ClassScore> scored(int class_id, float score) {
  return testing::FieldsAre(class_id, testing::FloatNear(score, 1e-5F));
}

/// Three in a chain, each of which overlaps the next by 0.6, and one of another class on the first.
Rows chain() {
  return {{14, 10, 8, 8, 0.7F, 0},
          {10, 10, 8, 8, 0.9F, 0.8F},
          {12, 10, 8, 8, 0.8F, 0},
          {10, 10, 8, 8, 0.1F, 0.5F}};
}

TEST(Detection, SuppressionIsGreedyAndWithinAClass) {
  for (const bool transposed : {false, true}) {
    for (const DataType type : {DataType::float32, DataType::float16}) {
      EXPECT_THAT(run(Head::yolov8, {table(chain(), transposed, type)}).detections,
                  ElementsAre(found(0, 0.9F, {6, 6, 14, 14}), found(0, 0.7F, {10, 6, 18, 14}),
                              found(1, 0.5F, {6, 6, 14, 14})));
    }
  }
}

TEST(Detection, ThresholdsFiltersAndCountsBelongToTheRequest) {
  const auto detect = [](const RequestOptions& options) {
    return run(Head::yolov8, {table(chain())}, options).detections;
  };
  EXPECT_EQ(detect({.confidence = 0.5F}).size(), 2);
  EXPECT_EQ(detect({.iou = 0.61F}).size(), 4);
  EXPECT_THAT(detect({.classes = {1}}), ElementsAre(found(1, 0.5F, {6, 6, 14, 14})));
  EXPECT_THAT(detect({.max_detections = 1}), ElementsAre(found(0, 0.9F, {6, 6, 14, 14})));
}

TEST(Detection, TheEarlierCellAndTheLowerClassWinATie) {
  EXPECT_THAT(
      run(Head::yolov8, {table({{11, 10, 8, 8, 0.5F, 0.5F}, {10, 10, 8, 8, 0.5F, 0}})}).detections,
      ElementsAre(found(0, 0.5F, {7, 6, 15, 14})));
}

TEST(Detection, NothingUnfiniteOrInvisibleIsReported) {
  const Rows cells{{10, 10, 8, 8, NAN, NAN},    {NAN, 10, 8, 8, 1, 0},  {10, 10, INFINITY, 8, 1, 0},
                   {10, 10, 8, 8, INFINITY, 0}, {10, 10, -8, -8, 1, 0}, {99, 10, 8, 8, 1, 0},
                   {10, 10, 8, 8, NAN, 0.5F}};
  EXPECT_THAT(
      run(Head::yolov8, {table(cells, true)}, {}, whole, {{"names", "['a', 'b']"}}).detections,
      ElementsAre(found(1, 0.5F, {6, 6, 14, 14})));
}

TEST(Detection, BoxesAreMappedBackThroughEachResizeModeAndClipped) {
  const std::vector<std::uint8_t> pixels(128 * 256);
  const Frame frame({.format = PixelFormat::gray8,
                     .width = 256,
                     .height = 128,
                     .planes = {Plane{pixels.data()}},
                     .rotation = 90});
  const auto box = [&](Resize resize) {
    return run(Head::yolo_end_to_end, {table({{8, 8, 32, 16, 1, 0}})}, {},
               place(frame, {.width = 64, .height = 32, .resize = resize}))
        .detections;
  };
  EXPECT_THAT(box(Resize::letterbox), ElementsAre(found(0, 1, {0, 64, 64, 128})));
  EXPECT_THAT(box(Resize::letterbox_corner), ElementsAre(found(0, 1, {64, 64, 128, 128})));
  EXPECT_THAT(box(Resize::stretch), ElementsAre(found(0, 1, {16, 64, 64, 128})));
  EXPECT_THAT(box(Resize::crop), ElementsAre(found(0, 1, {16, 112, 64, 128})));
}

TEST(Detection, Yolov5ScoresAreTimesObjectness) {
  const Rows cells{{10, 10, 8, 8, 0.8F, 0.1F, 0.5F}, {30, 10, 8, 8, 0.4F, 0.6F, 0}};
  EXPECT_THAT(run(Head::yolov5, {table(cells)}).detections,
              ElementsAre(found(1, 0.4F, {6, 6, 14, 14})));
}

TEST(Detection, YoloxCellsAreDecodedOnTheirGrids) {
  Rows cells(8 * 4 + 4 * 2 + 2 * 1, std::vector<float>(6));
  cells[2 * 8 + 5] = {0.5F, 0.5F, 0, std::log(2.0F), 1, 0.9F};
  cells[32 + 4] = {0.5F, 0.25F, 0, 0, 1, 0.8F};
  cells[41] = {0.5F, 0.5F, 0, 0, 1, 0.7F};
  EXPECT_THAT(run(Head::yolox, {table(cells)}).detections,
              ElementsAre(found(0, 0.9F, {40, 12, 48, 28}), found(0, 0.8F, {0, 12, 16, 28}),
                          found(0, 0.7F, {32, 0, 64, 32})));
}

TEST(Detection, EndToEndRowsAreSortedButNotSuppressed) {
  const Rows rows{{1, 2, 9, 8, 0.5F, 7}, {1, 2, 9, 8, 0.6F, 7}, {1, 2, 9, 8, 0.1F, 7},
                  {1, 2, 9, 8, 1, -1},   {1, 2, 9, 8, 1, 1e9F}, {1, 2, 9, 8, 1, NAN}};
  EXPECT_THAT(run(Head::yolo_end_to_end, {table(rows)}).detections,
              ElementsAre(found(7, 0.6F, {1, 2, 9, 8}), found(7, 0.5F, {1, 2, 9, 8})));
}

TEST(Detection, DetrTakesASoftmaxOrASigmoid) {
  const Tensor logits = table({{0, std::log(6.0F), std::log(3.0F)}, {-9, -9, 0}});
  const Tensor boxes = table(Rows(2, {0.5F, 0.5F, 0.25F, 0.5F}));
  const Box box{24, 8, 40, 24};
  EXPECT_THAT(run(Head::detr, {logits, boxes}).detections, ElementsAre(found(1, 0.6F, box)));
  EXPECT_THAT(
      run(Head::detr, {boxes, logits}, {}, whole, {{"names", "['a', 'b', 'c']"}}).detections,
      ElementsAre(found(1, 6.0F / 7, box), found(2, 0.5F, box)));
  EXPECT_THAT(run(Head::detr, {table({{0.5F, 0.5F, 0.25F, 0.5F, 0.2F, 0.7F}})}).detections,
              ElementsAre(found(1, 0.7F, box)));
}

/// As the second row of a batch.
Tensor second_row(std::vector<float> values) {
  const auto size = std::ssize(values);
  values.insert(values.begin(), size, 9);
  return tensor_of(DataType::float32, {2, size}, values);
}

TEST(Classification, LogitsGetASoftmaxAndProbabilitiesDoNot) {
  const auto classify = [](std::vector<float> values, const RequestOptions& options = {},
                           const Metadata& metadata = {}) {
    return run(Head::classification, {second_row(std::move(values))}, options, whole, metadata)
        .classes;
  };
  EXPECT_THAT(classify({0.1F, 0.7F, 0.2F}, {.top_k = 2}),
              ElementsAre(scored(1, 0.7F), scored(2, 0.2F)));
  EXPECT_THAT(classify({-1, -1 + std::log(3.0F)}), ElementsAre(scored(1, 0.75F), scored(0, 0.25F)));
  EXPECT_THAT(classify({500, NAN, 500}), ElementsAre(scored(0, 0.5F), scored(2, 0.5F)));
  EXPECT_THAT(classify({0.1F, 0.7F, 0.2F}, {.classes = {0}}), ElementsAre(scored(0, 0.1F)));
  EXPECT_THAT(classify({0, 99}, {}, {{"activation", "sigmoid"}}),
              ElementsAre(scored(1, 1), scored(0, 0.5F)));
}

TEST(Embedding, HasUnitLengthUnlessItIsZero) {
  EXPECT_THAT(run(Head::embedding, {second_row({3e30F, -4e30F})}).embedding,
              testing::Pointwise(testing::FloatEq(), {0.6F, -0.8F}));
  EXPECT_THAT(run(Head::embedding, {second_row({0, 0})}).embedding, ElementsAre(0, 0));
}

TEST(Request, ThatMakesNoSenseIsRefused) {
  const HeadSpec head = head_of(Head::yolov8, {{1, 6, 42}}, 64, 32);
  const auto refused = [&](const RequestOptions& options, std::string_view text,
                           ErrorCode code = ErrorCode::invalid_argument) {
    return fails(code, text, [&] { check_request(head, options); });
  };
  EXPECT_TRUE(refused({.confidence = NAN}, "confidence"));
  EXPECT_TRUE(refused({.iou = 1.5F}, "IoU"));
  EXPECT_TRUE(refused({.classes = {2}}, "no class 2"));
  EXPECT_TRUE(refused({.classes = {-1}}, "no class -1"));
  EXPECT_TRUE(refused({.top_k = 0}, "at least 1"));
  EXPECT_TRUE(refused({.max_detections = 1025}, "1024", ErrorCode::limit_exceeded));
}

TEST(Request, AnOutputOfAnotherSizeIsNotRead) {
  const std::vector<Tensor> outputs{table(chain())};
  Result result;
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "changed", [&] {
    decode(head_of(Head::yolov8, {{1, 6, 42}}, 64, 32), outputs, 0, whole, {}, result);
  }));
}

}  // namespace
}  // namespace framewell::test
