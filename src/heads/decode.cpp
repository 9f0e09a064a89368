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

/// One frame's part of an output.
Tensor frame_part(std::span<const Tensor> outputs, const Columns& columns, int index) {
  const auto fits = [&](const Shape& shape) {
    return !shape.empty() && index >= 0 && index < shape[0] &&
           element_count(shape) == shape[0] * columns.frame_stride;
  };
  if (columns.output >= std::ssize(outputs) || !fits(outputs[columns.output].shape())) {
    fail(ErrorCode::invalid_model,
         "the size of the model's output {} has changed since it was loaded; use --head raw",
         columns.output);
  }
  return slice_rows(outputs[columns.output], index, 1);
}

Tensor frame_floats(std::span<const Tensor> outputs, const Columns& columns, int index) {
  Tensor row = frame_part(outputs, columns, index);
  if (row.type() == DataType::float32) return row;
  return tensor_of(DataType::float32, row.shape(), elements_of<float>(row));
}

struct Candidate {
  Rank rank;
  Detection detection;
};

std::vector<Detection> detect(const HeadSpec& head, const float* scores, const float* boxes,
                              std::span<const std::int64_t> class_ids, const Placement& placement,
                              const RequestOptions& options, ClassFilter filter) {
  std::vector<Candidate> candidates;
  for (int cell = 0; cell < head.cells; ++cell) {
    ClassScore best = score_cell(head, values_of(scores, head.scores, cell), options.confidence);
    if (head.listed) best.class_id = listed_class(head, class_ids[cell]);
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

/// A dictionary has thousands of classes, so this takes one pass where they are probabilities.
ClassScore read_step(const HeadSpec& head, std::span<const float> values, ClassFilter filter) {
  ClassScore best{-1, -FLT_MAX};
  Spread spread;
  for (int index = 0; index < head.classes; ++index) {
    const float value = values[index];
    if (!is_finite(value)) continue;
    spread = {lesser(spread.least, value), greater(spread.greatest, value), spread.sum + value};
    if (value > best.score && filter.allows(index)) best = {index, value};
  }
  const Activation activation = resolve(head.activation, spread);
  float total = 0;
  if (activation == Activation::softmax) {
    for (const float value : values) total += softmax_term(value, spread);
  }
  return {best.class_id, activate(activation, best.score, spread.greatest, total)};
}

std::vector<ClassScore> read_characters(const HeadSpec& head, std::span<const float> values,
                                        ClassFilter filter) {
  std::vector<ClassScore> characters;
  int previous = -1;
  for (std::size_t first = 0; first < values.size(); first += head.classes) {
    const ClassScore best = read_step(head, values.subspan(first, head.classes), filter);
    if (starts_character(best.class_id, previous)) characters.push_back(best);
    previous = best.class_id;
  }
  return characters;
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
  if (head.kind == Head::raw || outputs.empty())
    fail(ErrorCode::internal, "the raw head has nothing to decode");
  std::vector<std::uint32_t> words(filter_words(head.classes));
  write_filter(head, options, words);
  const ClassFilter filter{words.data()};

  const Tensor scores = frame_floats(outputs, fitted_to(head, outputs[0].shape()).scores, index);
  if (head.kind == Head::embedding) {
    result.embedding = normalise(scores.floats());
  } else if (head.kind == Head::classification) {
    result.classes = classify(head, scores.floats(), options.top_k, filter);
  } else if (head.kind == Head::ctc) {
    result.classes = read_characters(head, scores.floats(), filter);
  } else if (head.kind == Head::db) {
    result.lines = find_lines(head, scores.floats().data(), placement, options);
  } else {
    std::vector<std::int64_t> class_ids;
    if (head.listed)
      class_ids = elements_of<std::int64_t>(frame_part(outputs, head.class_ids, index));
    const Tensor boxes =
        head.boxes.output == head.scores.output ? scores : frame_floats(outputs, head.boxes, index);
    result.detections = detect(head, scores.floats().data(), boxes.floats().data(), class_ids,
                               placement, options, filter);
  }
}

}  // namespace framewell
