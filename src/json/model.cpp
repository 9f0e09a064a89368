#include <framewell/json.hpp>

#include "text/json.hpp"

namespace framewell {
namespace {

Json tensor_json(const TensorInfo& tensor) {
  return Json::object({{"name", tensor.name},
                       {"type", to_string(tensor.type)},
                       {"shape", Json::array(tensor.shape)}});
}

Json node_json(const UnsupportedNode& node) {
  return Json::object({{"name", node.name}, {"operator", node.op}, {"reason", node.reason}});
}

Json preparation_json(const InputOptions& input) {
  return Json::object({{"width", input.width.value()},
                       {"height", input.height.value()},
                       {"resize", to_string(input.resize.value())},
                       {"order", to_string(input.order.value())},
                       {"scale", input.scale.value()},
                       {"mean", Json::array(input.mean.value())},
                       {"std", Json::array(input.deviation.value())},
                       {"padding", input.padding.value()}});
}

Json warmup_json(const WarmupStep& step) {
  return Json::object(
      {{"shapes", Json::array(step.shapes, [](const Shape& shape) { return Json::array(shape); })},
       {"batch", step.batch},
       {"first_ms", Json::rounded(step.first_ms, 3)},
       {"steady_ms", Json::rounded(step.steady_ms, 3)}});
}

}  // namespace

std::string to_json(const ModelInfo& model) {
  const bool supported = model.unsupported_operators.empty() && model.why_not_cuda.empty();
  Json metadata = Json::object();
  for (const auto& [key, value] : model.metadata) metadata.add(key, value);
  Json cuda = Json::object({{"supported", supported},
                            {"unsupported_operators", Json::array(model.unsupported_operators)}});
  if (!model.why_not_cuda.empty()) cuda.add("reason", model.why_not_cuda);
  if (!supported) cuda.add("unsupported_nodes", Json::array(model.unsupported_nodes, node_json));
  return Json::object({{"name", model.name},
                       {"opset", model.opset},
                       {"inputs", Json::array(model.inputs, tensor_json)},
                       {"outputs", Json::array(model.outputs, tensor_json)},
                       {"head", model.head ? Json(to_string(*model.head)) : Json()},
                       {"labels", Json::array(model.labels)},
                       {"preparation", model.input ? preparation_json(*model.input) : Json()},
                       {"why_no_frames", Json::unless_empty(model.why_no_frames)},
                       {"cuda", cuda},
                       {"metadata", metadata}})
      .text();
}

std::string to_json(const EngineStats& stats) {
  return Json::object({{"backend", stats.backend},
                       {"device", stats.device},
                       {"max_batch", stats.max_batch},
                       {"warmup", Json::array(stats.warmup, warmup_json)},
                       {"answered", stats.answered},
                       {"failed", stats.failed},
                       {"in_flight", stats.in_flight},
                       {"batches",
                        Json::keyed(stats.batches, [](int size) { return std::to_string(size); })},
                       {"compilations", stats.compilations},
                       {"captures", stats.captures},
                       {"cached_shapes", stats.cached_shapes},
                       {"cached_shape_bytes", stats.cached_shape_bytes},
                       {"float32_layers", Json::array(stats.float32_layers)}})
      .text();
}

}  // namespace framewell
