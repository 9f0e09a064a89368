#include "server/protocol/metadata.hpp"

#include <algorithm>
#include <array>

#include "server/http/refusal.hpp"
#include "server/protocol/elements.hpp"
#include "server/protocol/frames.hpp"
#include "server/protocol/infer_response.hpp"

namespace framewell::server::protocol {
namespace {

constexpr std::string_view platform = "onnx_onnxv1";

Json described(std::string_view name, std::string_view datatype, const Shape& shape) {
  return Json::object({{"name", name}, {"datatype", datatype}, {"shape", Json::array(shape)}});
}

Json own_metadata(const TensorInfo& tensor) {
  return described(tensor.name, datatype_of(tensor.type), tensor.shape);
}

Json frames_metadata(const ServedModel& model) {
  const ModelInfo& info = *model.info;
  const auto of_head = [](const HeadOutput& output) {
    return described(output.name, output.datatype, output.shape);
  };
  const auto of_batch = [](TensorInfo output) {
    if (output.shape.empty()) output.shape.emplace_back();
    output.shape[0] = -1;
    return own_metadata(output);
  };
  const Json input = described(frames_input, datatype_of(DataType::uint8), {-1, -1, -1, 3});
  return Json::object(
      {{"head", to_string(info.head.value())},
       {"max_frames", most_frames(model)},
       {"inputs", Json::array(std::array{input})},
       {"outputs", info.head == Head::raw ? Json::array(info.outputs, of_batch)
                                          : Json::array(head_outputs(info), of_head)}});
}

Json own_config(const TensorInfo& tensor, bool batched) {
  return Json::object({{"name", tensor.name},
                       {"data_type", fmt::format("TYPE_{}", datatype_of(tensor.type))},
                       {"dims", Json::array(std::span(tensor.shape).subspan(batched ? 1 : 0))},
                       {"is_shape_tensor", false}});
}

std::string_view layout_of(const ModelInfo& model, const TensorInfo& input) {
  if (!model.input || &input != model.inputs.data() || input.shape.size() != 4)
    return "FORMAT_NONE";
  const auto is_channels = [](std::int64_t side) { return side == 1 || side == 3; };
  return !is_channels(input.shape[1]) && is_channels(input.shape[3]) ? "FORMAT_NHWC"
                                                                     : "FORMAT_NCHW";
}

}  // namespace

Json model_metadata(const std::string& name, const ServedModel& model) {
  const ModelInfo& info = *model.info;
  Json metadata = Json::object({{"name", name},
                                {"versions", Json::array(std::array{model_version})},
                                {"platform", platform},
                                {"inputs", Json::array(info.inputs, own_metadata)},
                                {"outputs", Json::array(info.outputs, own_metadata)}});
  // Apart from "inputs", since many clients send every input that they find there.
  if (info.input && means_frames(info, frames_input, DataType::uint8)) {
    metadata.add("frames", frames_metadata(model));
  }
  return metadata;
}

Json model_config(const std::string& name, const ServedModel& model) {
  const ModelInfo& info = *model.info;
  const EngineStats stats = model.engine().stats();
  const bool batched = has_batch_axis(info);
  const auto output = [&](const TensorInfo& tensor) { return own_config(tensor, batched); };
  const auto input = [&](const TensorInfo& tensor) {
    return Json(output(tensor).add("format", layout_of(info, tensor)).add("optional", false));
  };
  Json config = Json::object({{"name", name},
                              {"platform", platform},
                              {"backend", stats.backend},
                              {"max_batch_size", batched ? stats.max_batch : 0},
                              {"input", Json::array(info.inputs, input)},
                              {"output", Json::array(info.outputs, output)}});
  if (batched) config.add("dynamic_batching", Json::object());
  return config;
}

bool has_batch_axis(const ModelInfo& model) {
  // The engine batches an export that has a batch of 1 fixed in it.
  return !model.inputs.empty() && std::ranges::any_of(std::array{-1, 1}, [&](int rows) {
    const auto begins_so = [&](const TensorInfo& tensor) {
      return tensor.shape.size() > 1 && tensor.shape[0] == rows;
    };
    return std::ranges::all_of(model.inputs, begins_so) &&
           std::ranges::all_of(model.outputs, begins_so);
  });
}

void check_has_output(const ModelInfo& model, const std::string& name,
                      std::span<const HeadOutput> others) {
  if (std::ranges::find(model.outputs, name, &TensorInfo::name) != model.outputs.end()) return;
  std::string names;
  for (const HeadOutput& each : others) names += ", " + in_quotes(each.name);
  for (const TensorInfo& each : model.outputs) names += ", " + in_quotes(each.name);
  const bool of_head = model.input && head_output(model, name) != nullptr;
  refuse(Status::bad_request, "the model has no output {}{}; it gives {}", in_quotes(name),
         of_head ? " without the input 'frames'" : "", names.erase(0, 2));
}

}  // namespace framewell::server::protocol
