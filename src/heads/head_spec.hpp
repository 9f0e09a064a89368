#pragma once

#include <cstdint>

#include <framewell/model.hpp>

namespace framewell {

/// What turns a model's class values into scores.
enum class Activation {
  none,
  sigmoid,
  softmax,    ///< A detector's runs over one more value, the last, which means "no object".
  automatic,  ///< A classifier's: softmax, unless the values are probabilities already.
};

/// Where some values of every cell lie in one of the model's outputs, counted in elements.
struct Columns {
  int output = 0;
  std::int64_t frame_stride = 0;
  int first = 0;
  int cell_stride = 0;
  int step = 1;  ///< From one value of a cell to its next.
};

/// All that decoding a model's outputs needs.
struct HeadSpec {
  Head kind = Head::raw;
  int classes = 0;
  int cells = 0;  ///< A detector's candidates for one frame, or a recogniser's steps.
  Columns boxes;
  /// Objectness then classes, classes alone, or a score and a class. Also a classifier's or an
  /// embedding's values, of which there are `frame_stride`, and a text model's steps or pixels.
  Columns scores;
  Activation activation = Activation::none;
  /// Where a model has picked its own boxes, as corners in pixels, and lists their classes as
  /// int64.
  bool listed = false;
  Columns class_ids;
  int input_width = 0;
  int input_height = 0;
};

constexpr bool is_detector(Head kind) {
  return kind == Head::yolov5 || kind == Head::yolov8 || kind == Head::yolo_end_to_end ||
         kind == Head::yolox || kind == Head::detr;
}

constexpr bool has_objectness(Head kind) { return kind == Head::yolov5 || kind == Head::yolox; }

/// The other detectors are trained to report each object once.
constexpr bool needs_suppression(Head kind) { return kind == Head::yolov8 || has_objectness(kind); }

}  // namespace framewell
