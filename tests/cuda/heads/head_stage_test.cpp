#include "cuda/heads/head_stage.hpp"

#include <cmath>
#include <random>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "cuda/gpu_test.hpp"
#include "cuda/runtime/replay.hpp"
#include "heads/specs.hpp"

namespace framewell::test {
namespace {

constexpr int batch = 6;
constexpr int side = 320;

/// Crowded boxes whose scores often tie, with a few values that are not finite.
std::vector<Tensor> random_outputs(const HeadSpec& head, const std::vector<Shape>& shapes,
                                   DataType type, unsigned seed) {
  std::mt19937 random(seed);
  const auto between = [&](float low, float high) {
    if (random() % 500 == 0) return random() % 2 == 0 ? NAN : INFINITY;
    return low + (high - low) * static_cast<float>(random() % 128) / 128;
  };
  const float reach = head.activation == Activation::none ? 0 : 8;
  std::vector<std::vector<float>> values;
  for (const Shape& shape : shapes) {
    for (float& value : values.emplace_back(element_count(shape)))
      value = between(-reach, 1 + reach);
  }
  const auto at = [&](const Columns& columns, int cell, int index) -> float& {
    return values[columns.output][cell / head.cells * columns.frame_stride + columns.first +
                                  cell % head.cells * columns.cell_stride + index * columns.step];
  };
  const float unit = head.kind == Head::detr ? 1 : head.kind == Head::yolox ? 4 : side;
  for (int cell = 0; is_detector(head.kind) && cell < batch * head.cells; ++cell) {
    for (int index = 0; index < 4; ++index) {
      at(head.boxes, cell, index) = between(0, index < 2 ? unit : unit / 2);
    }
    if (head.kind == Head::yolo_end_to_end) at(head.scores, cell, 1) = std::floor(between(-1, 4));
  }
  std::vector<Tensor> outputs;
  outputs.reserve(shapes.size());
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    outputs.push_back(tensor_of(type, shapes[index], values[index]));
  }
  return outputs;
}

/// Every number of a result, in order.
std::vector<float> flatten(const Result& result) {
  std::vector<float> numbers = result.embedding;
  for (const ClassScore& entry : result.classes) {
    numbers.insert(numbers.end(), {static_cast<float>(entry.class_id), entry.score});
  }
  for (const Detection& entry : result.detections) {
    numbers.insert(numbers.end(), {static_cast<float>(entry.class_id), entry.score, entry.box.left,
                                   entry.box.top, entry.box.right, entry.box.bottom});
  }
  return numbers;
}

class GpuHead : public GpuTest {
 protected:
  /// Through one graph, for full and padded batches, in both types. The shapes lack the batch.
  void expect_agreement(Head kind, std::vector<Shape> shapes, float tolerance,
                        const Metadata& metadata = {}) {
    for (Shape& shape : shapes) shape.insert(shape.begin(), batch);
    const HeadSpec head = head_of(kind, shapes, side, side, metadata);
    for (const DataType type : {DataType::float32, DataType::float16}) {
      std::vector<Buffer> buffers;
      std::vector<TensorView> views;
      for (const Shape& shape : shapes) {
        buffers.push_back(allocate(checked_bytes(type, shape)));
        views.push_back({type, shape, buffers.back().data()});
      }
      cuda::HeadStage stage(*gpu, "test", head, views, batch);
      cuda::Replay replay(*gpu, *stream, [&] { stage.enqueue(*stream, batch); }, true, "test", {});
      const std::int64_t allocations = ledger->report().gpu.allocations;
      for (const int count : {batch, batch - 2}) {
        const std::vector<Tensor> outputs = random_outputs(head, shapes, type, count);
        for (std::size_t index = 0; index < outputs.size(); ++index) {
          stream->copy(buffers[index].data(), outputs[index].view().data, buffers[index].size());
        }
        compare(head, outputs, stage, replay, count, tolerance);
      }
      EXPECT_TRUE(replay.captured());
      EXPECT_EQ(ledger->report().gpu.allocations, allocations);
    }
  }

 private:
  void compare(const HeadSpec& head, const std::vector<Tensor>& outputs, cuda::HeadStage& stage,
               cuda::Replay& replay, int count, float tolerance) {
    std::vector<RequestOptions> options{{.confidence = 0, .max_detections = 1024, .top_k = 100},
                                        {.confidence = 0, .iou = 0.9F, .max_detections = 1024},
                                        {.confidence = 0.9F, .iou = 0.1F, .top_k = 1},
                                        {.max_detections = 33},
                                        {.confidence = 1},
                                        {.confidence = 0, .iou = 0}};
    if (head.classes > 0) options[3].classes = {0, head.classes - 1};
    std::vector<cuda::HeadRequest> requests(count);
    for (int index = 0; index < count; ++index) {
      const auto margin = static_cast<float>(10 * index);
      requests[index] = {{0.5F, 0.25F, 0, margin, 2 * side, 4 * (side - 2 * margin)},
                         &options[index]};
    }
    const auto run = [&] {
      std::vector<Result> results(count);
      std::vector<Result*> pointers(count);
      for (int index = 0; index < count; ++index) pointers[index] = &results[index];
      stage.bind(*stream, requests, batch);
      replay.launch();
      stage.collect(*stream, pointers);
      return results;
    };
    const std::vector<Result> first = run();
    const std::vector<Result> again = run();
    for (int index = 0; index < count; ++index) {
      SCOPED_TRACE(testing::Message() << to_string(outputs[0].type()) << ", request " << index);
      Result result;
      decode(head, outputs, index, requests[index].placement, options[index], result);
      const std::vector<float> expected = flatten(result);
      EXPECT_TRUE(index > 0 || !expected.empty());
      EXPECT_THAT(flatten(first[index]),
                  testing::Pointwise(testing::NanSensitiveFloatNear(tolerance), expected));
      EXPECT_THAT(flatten(again[index]),
                  testing::Pointwise(testing::NanSensitiveFloatNear(0), flatten(first[index])));
    }
  }
};

TEST_F(GpuHead, Yolov8EqualsTheCpuEvenWhenEveryCellPasses) {
  expect_agreement(Head::yolov8, {{7, 8400}}, 0);
  expect_agreement(Head::yolov8, {{84, 484}}, 0);
  expect_agreement(Head::yolov8, {{5, 1}}, 0);
}

TEST_F(GpuHead, TransposedYolov8EqualsTheCpu) { expect_agreement(Head::yolov8, {{2100, 9}}, 0); }

TEST_F(GpuHead, Yolov5EqualsTheCpu) { expect_agreement(Head::yolov5, {{6300, 8}}, 0); }

TEST_F(GpuHead, EndToEndEqualsTheCpu) {
  expect_agreement(Head::yolo_end_to_end, {{300, 6}}, 0, {{"names", "['a', 'b', 'c']"}});
}

// The rest call exp, whose last bit differs between the devices.
TEST_F(GpuHead, YoloxAgreesWithTheCpu) { expect_agreement(Head::yolox, {{2100, 8}}, 1e-3F); }

TEST_F(GpuHead, DetrAgreesWithTheCpu) {
  expect_agreement(Head::detr, {{100, 92}, {100, 4}}, 1e-5F);
  expect_agreement(Head::detr, {{300, 4}, {300, 5}}, 1e-5F);
  expect_agreement(Head::detr, {{300, 14}}, 0);
}

TEST_F(GpuHead, ClassificationAgreesWithTheCpu) {
  expect_agreement(Head::classification, {{1000}}, 1e-6F);
  expect_agreement(Head::classification, {{2}}, 1e-6F);
  expect_agreement(Head::classification, {{33}}, 1e-6F, {{"activation", "sigmoid"}});
}

TEST_F(GpuHead, CtcAgreesWithTheCpu) {
  const auto dictionary = [](int classes) {
    std::string lines;
    for (int index = 1; index < classes; ++index) lines += "a\n";
    return lines;
  };
  expect_agreement(Head::ctc, {{77, 3}}, 1e-6F, {{"character", dictionary(3)}});
  expect_agreement(Head::ctc, {{5, 6625}}, 1e-6F, {{"character", dictionary(6625)}});
  expect_agreement(Head::ctc, {{32, 40}}, 0,
                   {{"character", dictionary(40)}, {"activation", "none"}});
}

TEST_F(GpuHead, EmbeddingAgreesWithTheCpu) { expect_agreement(Head::embedding, {{300}}, 1e-7F); }

}  // namespace
}  // namespace framewell::test
