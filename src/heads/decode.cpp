#include <algorithm>
#include <functional>

#include "core/elements.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "heads/cell.hpp"
#include "heads/head.hpp"
#include "heads/request.hpp"

namespace framewell {
namespace {

using namespace heads;

/// One frame's part of an output, as float32.
Tensor frame_floats(std::span<const Tensor> outputs, const Columns& columns, int index) {
  const auto fits = [&](const Shape& shape) {
    return !shape.empty() && index >= 0 && index < shape[0] &&
           element_count(shape) == shape[0] * columns.frame_stride;
  };
  if (columns.output >= std::ssize(outputs) || !fits(outputs[columns.output].shape())) {
    fail(ErrorCode::invalid_model,
         "the size of the model's output {} has changed since it was loaded; use --head raw",
         columns.output);
  }
  Tensor row = slice_rows(outputs[columns.output], index, 1);
  if (row.type() == DataType::float32) return row;
  return tensor_of(DataType::float32, row.shape(), elements_of<float>(row));
}

struct Candidate {
  Rank rank;
  Detection detection;
};

std::vector<Detection> detect(const HeadSpec& head, const float* scores, const float* boxes,
                              const Placement& placement, const RequestOptions& options,
                              ClassFilter filter) {
  std::vector<Candidate> candidates;
  for (int cell = 0; cell < head.cells; ++cell) {
    const ClassScore best =
        score_cell(head, values_of(scores, head.scores, cell), options.confidence);
    if (!passes(best, options.confidence, filter)) continue;
    const Box box = cell_box(head, values_of(boxes, head.boxes, cell), cell);
    if (!is_visible(box, placement)) continue;
    candidates.push_back({rank_of(best.score, cell), {best.class_id, best.score, box}});
  }
  std::sort(candidates.begin(), candidates.end(),
            [](const Candidate& a, const Candidate& b) { return a.rank > b.rank; });

  std::vector<Detection> kept;
  for (const Candidate& candidate : candidates) {
    if (std::ssize(kept) == options.max_detections) break;
    const auto beats = [&](const Detection& better) {
      return suppresses(better, candidate.detection, options.iou);
    };
    if (needs_suppression(head.kind) && std::any_of(kept.begin(), kept.end(), beats)) continue;
    kept.push_back(candidate.detection);
  }
  for (Detection& detection : kept) detection.box = to_frame(detection.box, placement);
  return kept;
}

std::vector<ClassScore> classify(const HeadSpec& head, std::span<const float> values, int top_k,
                                 ClassFilter filter) {
  Spread spread;
  std::vector<Rank> ranks;
  for (int index = 0; index < head.classes; ++index) {
    const float value = values[index];
    spread = join(spread, spread_of(value));
    if (is_finite(value) && filter.allows(index)) ranks.push_back(rank_of(value, index));
  }
  float total = 0;
  for (const float value : values) total += softmax_term(value, spread);

  const auto last = ranks.begin() + std::min<std::ptrdiff_t>(top_k, std::ssize(ranks));
  std::partial_sort(ranks.begin(), last, ranks.end(), std::greater<>());
  const Activation activation = resolve(head.activation, spread);
  std::vector<ClassScore> classes;
  for (const Rank rank : std::span(ranks.begin(), last)) {
    const int index = index_of(rank);
    classes.push_back({index, activate(activation, values[index], spread.greatest, total)});
  }
  return classes;
}

std::vector<float> normalise(std::span<const float> values) {
  double sum_of_squares = 0;
  for (const double value : values) sum_of_squares += value * value;
  const double factor = unit_factor(sum_of_squares);
  std::vector<float> unit(values.begin(), values.end());
  for (float& value : unit) value = static_cast<float>(value * factor);
  return unit;
}

}  // namespace

void decode(const HeadSpec& head, std::span<const Tensor> outputs, int index,
            const Placement& placement, const RequestOptions& options, Result& result) {
  if (head.kind == Head::raw) fail(ErrorCode::internal, "the raw head has nothing to decode");
  std::vector<std::uint32_t> words(filter_words(head.classes));
  write_filter(head, options, words);
  const ClassFilter filter{words.data()};

  const Tensor scores = frame_floats(outputs, head.scores, index);
  if (head.kind == Head::embedding) {
    result.embedding = normalise(scores.floats());
  } else if (head.kind == Head::classification) {
    result.classes = classify(head, scores.floats(), options.top_k, filter);
  } else {
    const Tensor boxes =
        head.boxes.output == head.scores.output ? scores : frame_floats(outputs, head.boxes, index);
    result.detections =
        detect(head, scores.floats().data(), boxes.floats().data(), placement, options, filter);
  }
}

}  // namespace framewell
