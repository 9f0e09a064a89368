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

bool lay_out_vector(HeadSpec& head, const Evidence& model) {
  // A transformer's tokens often come before its pooled vector.
  for (int output = 0; output < std::ssize(model.outputs); ++output) {
    const std::int64_t length = vector_length(model, model.outputs[output]);
    if (length == 0) continue;
    head.scores = {.output = output, .frame_stride = length};
    if (head.kind == Head::classification) {
      head.classes = static_cast<int>(length);
      head.activation = metadata_activation(model.metadata).value_or(Activation::automatic);
    }
    return true;
  }
  return false;
}

}  // namespace

HeadSpec lay_out(Head kind, const Evidence& model, ErrorCode code) {
  HeadSpec head{.kind = kind, .input_width = model.width, .input_height = model.height};
  const auto require = [&](bool (*fit)(HeadSpec&, const Evidence&), std::string_view shape) {
    if (model.outputs.empty() || !fit(head, model)) {
      fail(code, "the {} head needs floats of {}, but the model's {}; pass another --head",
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
    case Head::raw:
      return head;
  }
  fail(ErrorCode::invalid_argument, "{} is not a head", static_cast<int>(kind));
}

}  // namespace framewell::heads
