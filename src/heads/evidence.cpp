#include "heads/evidence.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "heads/metadata.hpp"

namespace framewell::heads {

bool has_rows(const Evidence& model, const TensorInfo& output, std::size_t rank) {
  const Shape& shape = output.shape;
  return (output.type == DataType::float32 || output.type == DataType::float16) &&
         shape.size() == rank && rank >= 2 && shape[0] == model.batch &&
         std::all_of(shape.begin(), shape.end(), [](std::int64_t side) { return side > 0; });
}

std::int64_t vector_length(const Evidence& model, const TensorInfo& output) {
  if (!has_rows(model, output, output.shape.size())) return 0;
  const std::int64_t longest = *std::max_element(output.shape.begin() + 1, output.shape.end());
  return element_count(output.shape) == model.batch * longest ? longest : 0;
}

std::int64_t grid_cells(const Evidence& model, int finest, int coarsest) {
  std::int64_t cells = 0;
  for (int stride = finest; stride <= coarsest; stride *= 2) {
    cells += divide_up(model.width, stride) * divide_up(model.height, stride);
  }
  return cells;
}

bool is_pyramid(const Evidence& model, std::int64_t cells, int anchors) {
  const auto matches = [&](int finest, int coarsest) {
    return cells == anchors * grid_cells(model, finest, coarsest);
  };
  return matches(8, 32) || matches(8, 64) || matches(4, 32) || matches(16, 32);
}

std::optional<DetrOutputs> detr_outputs(const Evidence& model) {
  if (model.outputs.size() < 2) return std::nullopt;
  const TensorInfo& first = model.outputs[0];
  const TensorInfo& second = model.outputs[1];
  if (!has_rows(model, first, 3) || !has_rows(model, second, 3) ||
      first.shape[1] != second.shape[1]) {
    return std::nullopt;
  }
  // With four logits, only the names tell the two apart.
  if (first.shape[2] == 4 && (second.shape[2] != 4 || mentions(first.name, {"box"}))) {
    return DetrOutputs{.logits = 1, .boxes = 0};
  }
  if (second.shape[2] == 4) return DetrOutputs{.logits = 0, .boxes = 1};
  return std::nullopt;
}

std::optional<ListedOutputs> listed_outputs(const Evidence& model) {
  const auto& outputs = model.outputs;
  const auto index_of = [&](const char* name) {
    return static_cast<int>(std::ranges::find(outputs, name, &TensorInfo::name) - outputs.begin());
  };
  const ListedOutputs found{index_of("labels"), index_of("boxes"), index_of("scores")};
  if (outputs.size() != 3 || std::max({found.class_ids, found.boxes, found.scores}) == 3)
    return std::nullopt;
  const TensorInfo& scores = outputs[found.scores];
  const TensorInfo& boxes = outputs[found.boxes];
  const TensorInfo& ids = outputs[found.class_ids];
  const bool fits = has_rows(model, scores, 2) && has_rows(model, boxes, 3) &&
                    boxes.shape == Shape{model.batch, scores.shape[1], 4} &&
                    ids.type == DataType::int64 && ids.shape == scores.shape;
  return fits ? std::optional(found) : std::nullopt;
}

bool has_one_result(const Evidence& model) {
  return std::all_of(model.outputs.begin() + 1, model.outputs.end(),
                     [](const TensorInfo& output) { return output.shape.size() == 5; });
}

bool has_other_task(const Evidence& model) {
  const std::string_view task = metadata_text(model.metadata, "task");
  return task == "segment" || task == "pose" || task == "obb";
}

bool named_as(Head kind, const TensorInfo& output) {
  return kind == Head::embedding
             ? mentions(output.name, {"embed", "feat", "descriptor", "pooler"})
             : mentions(output.name, {"logit", "softmax", "prob", "class", "score"});
}

std::string describe_outputs(const Evidence& model) {
  constexpr std::size_t shown = 3;
  std::string text = model.outputs.size() == 1 ? "output is" : "outputs are";
  for (std::size_t index = 0; index < std::min(shown, model.outputs.size()); ++index) {
    const TensorInfo& output = model.outputs[index];
    text += fmt::format("{} {} {}", index == 0 ? "" : ",", to_string(output.type),
                        to_string(output.shape));
  }
  if (model.outputs.size() > shown)
    text += fmt::format(" and {} more", model.outputs.size() - shown);
  return text;
}

}  // namespace framewell::heads
