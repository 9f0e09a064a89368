#include <algorithm>

#include "reports.hpp"

namespace framewell::python {

FRAMEWELL_RECORD(Timing, queue_ms, prepare_ms, network_ms, head_ms, total_ms, batch);

namespace {

/// Sets one member of every item as a NumPy array, with a row of this shape for each.
template <typename Item, typename Member>
void write_column(FieldWriter& field, const char* name, const std::vector<Item>& items,
                  Member Item::*member, Shape shape = {}) {
  if (items.empty()) return;
  shape.insert(shape.begin(), std::ssize(items));
  std::vector<Member> column(items.size());
  std::transform(items.begin(), items.end(), column.begin(), std::mem_fn(member));
  field.set(name, copy_to_numpy(std::is_same_v<Member, int> ? "int32" : "float32", column, shape));
}

/// Each model's is converted once.
nb::handle model_of(const std::shared_ptr<const ModelInfo>& model) {
  using Known = std::pair<std::weak_ptr<const ModelInfo>, nb::object>;
  static auto& known = *new std::vector<Known>;
  for (const auto& [weak, info] : known) {
    if (!weak.owner_before(model) && !model.owner_before(weak)) return info;
  }
  nb::object info = to_python(*model);
  std::erase_if(known, [](const Known& entry) { return entry.first.expired(); });
  return known.emplace_back(model, std::move(info)).second;
}

}  // namespace

// What is empty is left to the class's defaults.
void write_result(FieldWriter& field, const Result& result, bool shared) {
  write_column(field, "boxes", result.detections, &Detection::box, {4});
  write_column(field, "scores", result.detections, &Detection::score);
  write_column(field, "class_ids", result.detections, &Detection::class_id);
  write_column(field, "scores", result.classes, &ClassScore::score);
  write_column(field, "class_ids", result.classes, &ClassScore::class_id);
  write_column(field, "quads", result.lines, &TextLine::quad, {4, 2});
  write_column(field, "scores", result.lines, &TextLine::score);
  if (!result.embedding.empty()) {
    field.set("embedding",
              copy_to_numpy("float32", result.embedding, {std::ssize(result.embedding)}));
  }
  if (!result.text.utf8.empty()) {
    field("text", result.text.utf8);
    field("text_score", result.text.score);
  }
  nb::dict outputs;
  for (const auto& [name, tensor] : result.outputs) {
    outputs[to_python(name)] = to_python(tensor, !shared);
  }
  field.set("outputs", outputs);
  field("timing", result.timing);
  if (result.error) field("error", *result.error);
  if (result.model) field.set("model", model_of(result.model));
}

nb::object Convert<Result>::make(const Result& result) {
  FieldWriter field("Result");
  write_result(field, result, false);
  return field.made();
}

}  // namespace framewell::python
