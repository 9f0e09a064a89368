#pragma once

#include "heads/boxes.hpp"
#include "heads/scores.hpp"

namespace framewell::heads {

/// Some values of one cell. Element is anything that converts to float.
template <typename Element>
struct CellValues {
  const Element* first;
  int step;

  FRAMEWELL_HOST_DEVICE float operator[](int index) const {
    return static_cast<float>(first[index * step]);
  }
};

/// `frame` is the start of one frame's part of the output.
template <typename Element>
FRAMEWELL_HOST_DEVICE CellValues<Element> values_of(const Element* frame, const Columns& columns,
                                                    int cell) {
  return {frame + columns.first + cell * columns.cell_stride, columns.step};
}

/// The first of equals; class -1 where all are NaN.
template <typename Element>
FRAMEWELL_HOST_DEVICE ClassScore best_class(CellValues<Element> values, int classes) {
  ClassScore best{-1, -FLT_MAX};
#ifdef __CUDA_ARCH__
#pragma unroll 16  // This loop reads nearly all of the output, so it needs many loads in flight.
#endif
  for (int index = 0; index < classes; ++index) {
    const float value = values[index];
    if (value > best.score) best = {index, value};
  }
  return best;
}

/// A cell's best class and its score. The class is -1 where the cell cannot pass `confidence`.
template <typename Element>
FRAMEWELL_HOST_DEVICE ClassScore score_cell(const HeadSpec& head, CellValues<Element> values,
                                            float confidence) {
  if (head.listed) return {0, values[0]};
  if (head.kind == Head::yolo_end_to_end) {
    const bool known = values[1] >= 0 && values[1] < static_cast<float>(head.classes);
    return {known ? static_cast<int>(values[1]) : -1, values[0]};
  }
  float objectness = 1;
  if (has_objectness(head.kind)) {
    objectness = values[0];
    if (!(objectness > confidence)) return {-1, 0};
    values.first += values.step;
  }
  const ClassScore best = best_class(values, head.classes);
  float greatest = 0;
  float total = 0;
  if (head.activation == Activation::softmax) {
    greatest = greater(best.score, values[head.classes]);
    for (int index = 0; index <= head.classes; ++index) total += expf(values[index] - greatest);
  }
  return {best.class_id, objectness * activate(head.activation, best.score, greatest, total)};
}

/// What takes the place of score_cell's class for a listed box.
FRAMEWELL_HOST_DEVICE int listed_class(const HeadSpec& head, std::int64_t class_id) {
  return class_id >= 0 && class_id < head.classes ? static_cast<int>(class_id) : -1;
}

FRAMEWELL_HOST_DEVICE bool passes(const ClassScore& best, float confidence, ClassFilter filter) {
  return best.class_id >= 0 && best.score > confidence && is_finite(best.score) &&
         filter.allows(best.class_id);
}

constexpr int grid_side(int pixels, int stride) { return (pixels + stride - 1) / stride; }

/// In the pixels of the network's input.
template <typename Element>
FRAMEWELL_HOST_DEVICE Box cell_box(const HeadSpec& head, CellValues<Element> values, int cell) {
  if (head.kind == Head::yolo_end_to_end || head.listed) {
    return {values[0], values[1], values[2], values[3]};
  }
  if (head.kind == Head::detr) {
    const auto width = static_cast<float>(head.input_width);
    const auto height = static_cast<float>(head.input_height);
    return box_around(values[0] * width, values[1] * height, values[2] * width, values[3] * height);
  }
  if (head.kind != Head::yolox) return box_around(values[0], values[1], values[2], values[3]);

  // YOLOX lists its grids from the finest on, each row by row.
  for (int stride = 8;; stride *= 2) {
    const int columns = grid_side(head.input_width, stride);
    const int cells = columns * grid_side(head.input_height, stride);
    if (cell < cells) {
      const int row = cell / columns;
      const auto size = static_cast<float>(stride);
      return box_around((values[0] + static_cast<float>(cell % columns)) * size,
                        (values[1] + static_cast<float>(row)) * size, expf(values[2]) * size,
                        expf(values[3]) * size);
    }
    cell -= cells;
  }
}

/// False for a box that is not finite, or that shows nothing of the frame.
FRAMEWELL_HOST_DEVICE bool is_visible(const Box& box, const Placement& placement) {
  return is_finite(box.right - box.left) && is_finite(box.bottom - box.top) &&
         area(to_frame(box, placement)) > 0;
}

}  // namespace framewell::heads
