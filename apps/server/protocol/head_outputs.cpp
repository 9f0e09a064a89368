#include "server/protocol/head_outputs.hpp"

#include <algorithm>

#include "server/protocol/elements.hpp"

namespace framewell::server::protocol {
namespace {

using Results = std::span<const Result>;

/// `List` is the member of Result that holds a frame's findings. The longest sets the rows' width.
template <auto List>
Shape table_shape(Results results) {
  std::int64_t width = 0;
  for (const Result& result : results) width = std::max(width, std::ssize(result.*List));
  return {std::ssize(results), width};
}

/// Each finding becomes one `Cell`, which holds the elements of the `inner` axes.
template <auto List, typename Cell, typename Convert>
Tensor table(Results results, DataType type, const Shape& inner, const Cell& padding,
             const Convert& convert) {
  Shape shape = table_shape<List>(results);
  const std::int64_t width = shape[1];
  shape.insert(shape.end(), inner.begin(), inner.end());
  return filled_tensor<Cell>(type, shape, [&](std::span<Cell> cells) {
    std::ranges::fill(cells, padding);
    for (std::size_t row = 0; row < results.size(); ++row) {
      std::ranges::transform(results[row].*List, cells.begin() + row * width, convert);
    }
  });
}

template <typename T, typename Convert>
Tensor column(Results results, DataType type, const Convert& convert) {
  return filled_tensor<T>(type, {std::ssize(results)}, [&](std::span<T> cells) {
    std::ranges::transform(results, cells.begin(), convert);
  });
}

template <auto List>
OutputData counts(Results results) {
  return column<std::int32_t>(results, DataType::int32, [](const Result& result) {
    return static_cast<std::int32_t>((result.*List).size());
  });
}

template <auto List>
OutputData scores(Results results) {
  return table<List>(results, DataType::float32, {}, 0.0F,
                     [](const auto& found) { return found.score; });
}

template <auto List>
OutputData classes(Results results) {
  return table<List>(results, DataType::int32, {}, std::int32_t{-1},
                     [](const auto& found) { return found.class_id; });
}

template <auto List>
OutputData labels(Results results) {
  Strings strings{table_shape<List>(results)};
  strings.elements.resize(count_of(strings.shape));
  for (std::size_t row = 0; row < results.size(); ++row) {
    const std::vector<std::string>& names = results[row].model->labels;
    std::ranges::transform(results[row].*List, strings.elements.begin() + row * strings.shape[1],
                           [&](const auto& found) {
                             const auto index = static_cast<std::size_t>(found.class_id);
                             return index < names.size() ? names[index] : std::to_string(index);
                           });
  }
  return strings;
}

OutputData boxes(Results results) {
  static_assert(sizeof(Box) == 4 * sizeof(float));
  return table<&Result::detections>(results, DataType::float32, {4}, Box{}, &Detection::box);
}

OutputData quads(Results results) {
  static_assert(sizeof(Quad) == 8 * sizeof(float));
  return table<&Result::lines>(results, DataType::float32, {4, 2}, Quad{}, &TextLine::quad);
}

OutputData embeddings(Results results) {
  return table<&Result::embedding>(results, DataType::float32, {}, 0.0F, std::identity());
}

OutputData texts(Results results) {
  Strings strings{{std::ssize(results)}};
  for (const Result& result : results) strings.elements.push_back(result.text.utf8);
  return strings;
}

OutputData text_scores(Results results) {
  return column<float>(results, DataType::float32,
                       [](const Result& result) { return result.text.score; });
}

}  // namespace

std::span<const HeadOutput> head_outputs(const ModelInfo& model) {
  static const std::vector<HeadOutput> detector{
      {"counts", "INT32", {-1}, counts<&Result::detections>},
      {"boxes", "FP32", {-1, -1, 4}, boxes},
      {"scores", "FP32", {-1, -1}, scores<&Result::detections>},
      {"classes", "INT32", {-1, -1}, classes<&Result::detections>},
      {"labels", bytes_datatype, {-1, -1}, labels<&Result::detections>}};
  static const std::vector<HeadOutput> classifier{
      {"scores", "FP32", {-1, -1}, scores<&Result::classes>},
      {"classes", "INT32", {-1, -1}, classes<&Result::classes>},
      {"labels", bytes_datatype, {-1, -1}, labels<&Result::classes>}};
  static const std::vector<HeadOutput> embedder{{"embedding", "FP32", {-1, -1}, embeddings}};
  static const std::vector<HeadOutput> text_finder{
      {"counts", "INT32", {-1}, counts<&Result::lines>},
      {"quads", "FP32", {-1, -1, 4, 2}, quads},
      {"scores", "FP32", {-1, -1}, scores<&Result::lines>}};
  static const std::vector<HeadOutput> text_reader{{"text", bytes_datatype, {-1}, texts},
                                                   {"scores", "FP32", {-1}, text_scores}};
  switch (model.head.value_or(Head::raw)) {
    case Head::classification:
      return classifier;
    case Head::embedding:
      return embedder;
    case Head::db:
      return text_finder;
    case Head::ctc:
      return text_reader;
    case Head::raw:
      return {};
    default:
      return detector;
  }
}

const HeadOutput* head_output(const ModelInfo& model, std::string_view name) {
  const std::span<const HeadOutput> outputs = head_outputs(model);
  const auto found = std::ranges::find(outputs, name, &HeadOutput::name);
  return found == outputs.end() ? nullptr : &*found;
}

}  // namespace framewell::server::protocol
