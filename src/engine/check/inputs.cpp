#include "engine/check/inputs.hpp"

#include <framewell/runtime.hpp>

#include "core/elements.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "engine/warmup.hpp"

namespace framewell {
namespace {

/// The seed of sample_input whose noise has the full range.
constexpr int full_range = 2;

Frame picture_of_noise(const Preparation& size) {
  const Tensor pixels = sample_input(DataType::uint8, {size.height, size.width, 3}, full_range);
  return Frame({.width = size.width, .height = size.height, .planes = {{{pixels.view().data}}}},
               pixels.owner());
}

/// On the CPU, so that the reference's input owes nothing to the GPU.
Tensor prepared(const Model& model, ModelOptions options, const Frame& frame) {
  options.backend = "onnxruntime";
  options.max_batch = 1;
  options.on_warmup = nullptr;
  const Tensor one = Runtime({.devices = "cpu"}).load(model.graph->path, options).prepare(frame);

  const TensorInfo& input = model.graph->inputs[0];
  Shape shape = one.shape();
  shape[0] = std::max<std::int64_t>(input.shape[0], 1);
  std::vector<float> rows;
  for (std::int64_t row = 0; row < shape[0]; ++row) {
    rows.insert(rows.end(), one.floats().begin(), one.floats().end());
  }
  return tensor_of(input.type, shape, rows);
}

Tensor dense_copy(const std::string& name, const Tensor& tensor) {
  if (tensor.view().location.gpu != Location::host) {
    fail(ErrorCode::invalid_argument, "the input '{}' must be in host memory", name);
  }
  return Tensor::make(tensor.type(), tensor.shape(),
                      [&](std::span<std::byte> bytes) { copy_dense(tensor, bytes.data()); });
}

}  // namespace

NamedTensors inputs_to_check(const Model& model, const CheckOptions& options) {
  const std::vector<TensorInfo>& declared = model.graph->inputs;
  NamedTensors inputs;
  for (const auto& [name, tensor] : options.inputs) inputs[name] = dense_copy(name, tensor);

  const bool first_is_given = !declared.empty() && inputs.contains(declared[0].name);
  if (!options.frame.empty() && !model.vision) {
    throw Error(ErrorCode::invalid_argument, model.info.why_no_frames);
  }
  if (!options.frame.empty() && first_is_given) {
    fail(ErrorCode::invalid_argument, "both a picture and a tensor are given for '{}'",
         declared[0].name);
  }
  if (model.vision && !first_is_given) {
    const Frame frame =
        options.frame.empty() ? picture_of_noise(model.vision->preparation) : options.frame;
    inputs[declared[0].name] = prepared(model, options.model, frame);
  }
  if (model.vision && model.vision->second_input) {
    inputs.try_emplace(declared[1].name, *model.vision->second_input);
  }

  for (std::size_t i = 0; i < declared.size(); ++i) {
    const TensorInfo& input = declared[i];
    if (inputs.contains(input.name)) continue;
    if (model.tensor_shapes.empty()) {
      fail(ErrorCode::invalid_argument,
           "the inputs {} have open axes; give their shapes with --shape, or tensors for them all",
           to_string(shapes_of(declared)));
    }
    inputs[input.name] = sample_input(input.type, model.tensor_shapes.back()[i], full_range);
  }
  match_inputs(declared, inputs, false);
  return inputs;
}

}  // namespace framewell
