#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "heads/evidence.hpp"
#include "heads/metadata.hpp"

namespace framewell::heads {
namespace {

/// An end-to-end model's shape does not say how many classes it has.
constexpr int unnamed_classes = 1000;

Columns columns_of(const Evidence& model, int output, int first, bool cells_last = false) {
  const Shape& shape = model.outputs[output].shape;
  const auto inner = static_cast<int>(shape[2]);
  const int step = cells_last ? inner : 1;
  return {.output = output,
          .frame_stride = shape[1] * shape[2],
          .first = first * step,
          .cell_stride = cells_last ? 1 : inner,
          .step = step};
}

/// Whether the output is [N,values,cells]. `fixed` is the number of values that are not classes.
bool has_cells_last(Head kind, const Evidence& model, int fixed) {
  const std::int64_t rows = model.outputs[0].shape[1];
  const std::int64_t columns = model.outputs[0].shape[2];
  const auto weight = [&](std::int64_t values, std::int64_t cells) {
    if (values <= fixed) return 0;
    if (model.names > 0 && values == fixed + model.names) return 4;
    if (is_pyramid(model, cells, 1) || is_pyramid(model, cells, 3)) return 3;
    return values < 256 || values < cells ? 2 : 1;
  };
  const int last = weight(rows, columns);
  const int first = weight(columns, rows);
  return last == first ? kind == Head::yolov8 : last > first;
}

bool lay_out_yolo(HeadSpec& head, const Evidence& model) {
  if (!has_rows(model, model.outputs[0], 3)) return false;
  const int fixed = has_objectness(head.kind) ? 5 : 4;
  const bool cells_last = has_cells_last(head.kind, model, fixed);
  const Shape& shape = model.outputs[0].shape;
  head.cells = static_cast<int>(shape[cells_last ? 2 : 1]);
  head.classes = static_cast<int>(shape[cells_last ? 1 : 2]) - fixed;
  head.boxes = columns_of(model, 0, 0, cells_last);
  head.scores = columns_of(model, 0, 4, cells_last);
  // Unless the names confirm the count, another output may hold the scores, or masks to mix.
  const bool boxes_alone = head.cells == 4 && is_pyramid(model, head.classes + fixed, 1);
  if (head.classes != model.names && (boxes_alone || !has_one_result(model))) return false;
  return head.classes > 0 && (head.kind != Head::yolox || head.cells == grid_cells(model, 8, 32) ||
                              head.cells == grid_cells(model, 8, 64));
}

bool lay_out_end_to_end(HeadSpec& head, const Evidence& model) {
  if (!has_rows(model, model.outputs[0], 3) || model.outputs[0].shape[2] != 6) return false;
  head.cells = static_cast<int>(model.outputs[0].shape[1]);
  head.classes = model.names > 0 ? model.names : unnamed_classes;
  head.boxes = columns_of(model, 0, 0);
  head.scores = columns_of(model, 0, 4);
  return true;
}

bool lay_out_detr(HeadSpec& head, const Evidence& model) {
  if (const std::optional<ListedOutputs> list = listed_outputs(model)) {
    head.listed = true;
    head.cells = static_cast<int>(model.outputs[list->scores].shape[1]);
    head.classes = model.names > 0 ? model.names : unnamed_classes;
    head.boxes = columns_of(model, list->boxes, 0);
    head.scores = {.output = list->scores, .frame_stride = head.cells, .cell_stride = 1};
    head.class_ids = {.output = list->class_ids, .frame_stride = head.cells, .cell_stride = 1};
    return true;
  }
  if (!has_rows(model, model.outputs[0], 3)) return false;
  head.cells = static_cast<int>(model.outputs[0].shape[1]);
  const std::optional<DetrOutputs> pair = detr_outputs(model);
  if (!pair) {
    // Ultralytics' RT-DETR joins boxes and finished scores.
    head.classes = static_cast<int>(model.outputs[0].shape[2]) - 4;
    head.boxes = columns_of(model, 0, 0);
    head.scores = columns_of(model, 0, 4);
    return model.outputs.size() == 1 && head.classes > 0;
  }
  // So many are the cells of a grid, as in YOLO-NAS, whose boxes are in other units.
  if (head.cells > limits::detections && is_pyramid(model, head.cells, 1)) return false;
  const auto logits = static_cast<int>(model.outputs[pair->logits].shape[2]);
  // The variants that train with a sigmoid have 300 queries or more, and DETR itself has 100.
  const bool softmax =
      logits > 1 && (model.names == logits - 1 || (model.names != logits && head.cells < 300));
  head.activation = metadata_activation(model.metadata)
                        .value_or(softmax ? Activation::softmax : Activation::sigmoid);
  head.classes = head.activation == Activation::softmax ? logits - 1 : logits;
  head.boxes = columns_of(model, pair->boxes, 0);
  head.scores = columns_of(model, pair->logits, 0);
  return head.classes > 0;
}

/// The only vector among the outputs, or the only one that its name or length marks out.
std::optional<int> vector_output(Head kind, const Evidence& model) {
  std::optional<int> best;
  int best_weight = 0;
  for (int index = 0; index < std::ssize(model.outputs); ++index) {
    const TensorInfo& output = model.outputs[index];
    const std::int64_t length = vector_length(model, output);
    // CLIP's image_embeds is its pooler_output after the projection.
    const bool marked =
        kind == Head::embedding ? mentions(output.name, {"embed"}) : length == model.names;
    const int weight = 1 + (named_as(kind, output) ? 1 : 0) + (marked ? 2 : 0);
    if (length == 0 || weight < best_weight) continue;
    best = weight > best_weight ? std::optional(index) : std::nullopt;
    best_weight = weight;
  }
  return best;
}

bool lay_out_vector(HeadSpec& head, const Evidence& model) {
  const std::optional<int> output = vector_output(head.kind, model);
  if (!output) return false;
  const std::int64_t length = vector_length(model, model.outputs[*output]);
  head.scores = {.output = *output, .frame_stride = length};
  if (head.kind == Head::classification) {
    head.classes = static_cast<int>(length);
    head.activation = metadata_activation(model.metadata).value_or(Activation::automatic);
  }
  return true;
}

bool lay_out_db(HeadSpec& head, const Evidence& model) {
  const TensorInfo& map = model.outputs[0];
  Shape sides = map.shape;
  std::erase(sides, 1);
  Shape wanted{model.batch, model.height, model.width};
  std::erase(wanted, 1);
  head.scores = {.frame_stride = std::int64_t{model.width} * model.height};
  return has_rows(model, map, map.shape.size()) && sides == wanted;
}

bool lay_out_ctc(HeadSpec& head, const Evidence& model) {
  if (!has_rows(model, model.outputs[0], 3)) return false;
  head.cells = static_cast<int>(model.outputs[0].shape[1]);
  head.classes = static_cast<int>(model.outputs[0].shape[2]);
  head.scores = columns_of(model, 0, 0);
  head.activation = metadata_activation(model.metadata).value_or(Activation::automatic);
  return head.classes > 1;
}

}  // namespace

HeadSpec lay_out(Head kind, const Evidence& model, ErrorCode code) {
  HeadSpec head{.kind = kind, .input_width = model.width, .input_height = model.height};
  if (is_detector(kind) && has_other_task(model)) {
    fail(code,
         "the {} head reads only boxes and classes, but the model's task is {}; pass --head raw",
         to_string(kind), metadata_text(model.metadata, "task"));
  }
  const auto require = [&](bool (*fit)(HeadSpec&, const Evidence&), std::string_view shape) {
    if (model.outputs.empty() || !fit(head, model)) {
      fail(code, "the {} head needs just floats of {}, but the model's {}; pass another --head",
           to_string(kind), shape, describe_outputs(model));
    }
    // This also keeps every index within a frame below 2^31.
    checked_bytes(DataType::float16, {head.scores.frame_stride});
    checked_bytes(DataType::float16, {head.boxes.frame_stride});
    return head;
  };
  switch (kind) {
    case Head::yolov5:
      return require(lay_out_yolo, "[N,cells,5+classes]");
    case Head::yolov8:
      return require(lay_out_yolo, "[N,4+classes,cells]");
    case Head::yolox:
      return require(lay_out_yolo, fmt::format("[N,{},5+classes]", grid_cells(model, 8, 32)));
    case Head::yolo_end_to_end:
      return require(lay_out_end_to_end, "[N,boxes,6]");
    case Head::detr:
      return require(lay_out_detr, "[N,queries,classes] and [N,queries,4]");
    case Head::classification:
    case Head::embedding:
      return require(lay_out_vector, "[N,values]");
    case Head::db:
      return require(lay_out_db, fmt::format("[N,1,{},{}]", model.height, model.width));
    case Head::ctc:
      return require(lay_out_ctc, "[N,steps,classes]");
    case Head::raw:
      for (const TensorInfo& output : model.outputs) {
        if (model.batch == 1 || (!output.shape.empty() && output.shape[0] == model.batch)) continue;
        fail(code,
             "the model runs {} frames at once, but its output '{}' {} has no row for each; give "
             "it tensors, as `framewell infer` does",
             model.batch, output.name, to_string(output.shape));
      }
      return head;
  }
  fail(ErrorCode::invalid_argument, "{} is not a head", static_cast<int>(kind));
}

}  // namespace framewell::heads
