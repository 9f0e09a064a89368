#include <algorithm>

#include <framewell/limits.hpp>

#include "heads/evidence.hpp"
#include "heads/metadata.hpp"

namespace framewell::heads {
namespace {

constexpr int coco_classes = 80;

std::optional<Head> recognise_vector(const Evidence& model, std::int64_t length) {
  if (length == 1) return Head::raw;
  if (metadata_text(model.metadata, "task") == "classify" || model.names == length) {
    return Head::classification;
  }
  if (named_as(Head::embedding, model.outputs[0])) return Head::embedding;
  if (named_as(Head::classification, model.outputs[0])) return Head::classification;
  // Embeddings come in round sizes, and lists of classes seldom do.
  if (length % 64 == 0) return std::nullopt;
  return Head::classification;
}

/// A transformer's pooled vector, beside nothing but its tokens.
bool is_pooled_encoder(const Evidence& model) {
  int pooled = 0;
  int projected = 0;
  for (const TensorInfo& output : model.outputs) {
    if (vector_length(model, output) > 1 && mentions(output.name, {"embed", "pooler"})) {
      ++(mentions(output.name, {"embed"}) ? projected : pooled);
    } else if (!mentions(output.name, {"hidden_state"})) {
      return false;
    }
  }
  return projected == 1 || (projected == 0 && pooled == 1);
}

/// For one output of [N,rows,columns].
std::optional<Head> recognise_table(const Evidence& model, std::int64_t rows,
                                    std::int64_t columns) {
  if (std::min(rows, columns) < 5 && columns != 6 && model.names == 0) return Head::raw;
  const int classes = model.names > 0 ? model.names : coco_classes;
  if (mentions(metadata_text(model.metadata, "description"), {"rt-detr", "rtdetr"})) {
    return columns == 4 + classes ? std::optional(Head::detr) : std::nullopt;
  }
  if (columns == 6 && mentions(metadata_text(model.metadata, "end2end"), {"true"})) {
    return Head::yolo_end_to_end;
  }
  if (rows >= 5 && is_pyramid(model, columns, 1) && model.names == 0) return Head::yolov8;
  if (rows == 4 + classes && (columns != 6 || model.names > 0)) return Head::yolov8;
  if (columns >= 6 && is_pyramid(model, rows, 3)) return Head::yolov5;
  if (is_pyramid(model, rows, 1)) {
    if (columns == 4 + classes) return Head::yolov8;
    if (columns == 5 + classes) return Head::yolox;
    return std::nullopt;
  }
  if (columns == 6 && rows <= limits::detections) return Head::yolo_end_to_end;
  if (columns == 5 + classes) return Head::yolov5;
  // Without a grid, [N,cells,4+C] may as well be DETR's, whose boxes are in other units.
  return std::nullopt;
}

}  // namespace

std::optional<Head> recognise(const Evidence& model) {
  if (model.outputs.empty() || has_other_task(model)) return Head::raw;
  if (listed_outputs(model)) return Head::detr;
  if (const auto detr = detr_outputs(model)) {
    // Many detectors emit scores and boxes side by side, each in units of its own.
    const bool named = mentions(model.outputs[detr->logits].name, {"logit"}) ||
                       mentions(model.outputs[detr->boxes].name, {"pred_boxes"});
    if (named) return Head::detr;
    return model.outputs.size() == 2 ? std::nullopt : std::optional(Head::raw);
  }

  const TensorInfo& first = model.outputs[0];
  if (!has_one_result(model)) return is_pooled_encoder(model) ? Head::embedding : Head::raw;
  const bool listed = has_rows(model, first, 3) && first.shape[2] == 6;
  if (const std::int64_t length = vector_length(model, first); length > 0 && !listed) {
    return recognise_vector(model, length);
  }
  if (has_rows(model, first, 3)) return recognise_table(model, first.shape[1], first.shape[2]);
  return Head::raw;
}

}  // namespace framewell::heads
