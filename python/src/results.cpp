#include <algorithm>

#include "reports.hpp"

namespace framewell::python {

namespace {

/// Sets one member of every item as a NumPy array, with a row of this shape for each.
template <Py_ssize_t... row, typename Item, typename Member>
void write_column(FieldWriter& field, const char* name, const std::vector<Item>& items,
                  Member Item::*member) {
  static_assert(sizeof(Member) == (sizeof(float) * ... * row));
  if (items.empty()) return;
  const DataType type = std::is_same_v<Member, int> ? DataType::int32 : DataType::float32;
  const auto [column, data] = new_numpy(type, {std::ssize(items), row...});
  std::transform(items.begin(), items.end(), static_cast<Member*>(data), std::mem_fn(member));
  field.set(name, column);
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
  write_column<4>(field, "boxes", result.detections, &Detection::box);
  write_column(field, "scores", result.detections, &Detection::score);
  write_column(field, "class_ids", result.detections, &Detection::class_id);
  write_column(field, "scores", result.classes, &ClassScore::score);
  write_column(field, "class_ids", result.classes, &ClassScore::class_id);
  write_column<4, 2>(field, "quads", result.lines, &TextLine::quad);
  write_column(field, "scores", result.lines, &TextLine::score);
  if (!result.embedding.empty()) {
    field.set("embedding", copy_to_numpy(DataType::float32, result.embedding));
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
  // Few callers read it, so Result.timing unpacks it on demand.
  const Timing& timing = result.timing;
  const std::array figures{timing.queue_ms, timing.prepare_ms, timing.network_ms,
                           timing.head_ms,  timing.total_ms,   static_cast<double>(timing.batch)};
  field.set("_timing", nb::bytes(figures.data(), sizeof figures));
  if (result.error) field("error", *result.error);
  if (result.model) field.set("model", model_of(result.model));
}

nb::object Convert<Result>::make(const Result& result) {
  FieldWriter field("Result");
  write_result(field, result, false);
  return field.made();
}

}  // namespace framewell::python
