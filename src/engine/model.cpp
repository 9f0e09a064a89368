#include "engine/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <framewell/limits.hpp>

#include "core/elements.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "engine/warmup.hpp"
#include "graph/analysis.hpp"

namespace framewell {
namespace {

void check_counts(const ModelOptions& options) {
  if (options.max_batch < 1 || options.max_batch > limits::batch) {
    fail(options.max_batch < 1 ? ErrorCode::invalid_argument : ErrorCode::limit_exceeded,
         "the largest batch must be from 1 to {}, but {} was given", limits::batch,
         options.max_batch);
  }
  if (options.max_queue < 1) {
    fail(ErrorCode::invalid_argument, "the queue must hold at least 1 request, but {} was given",
         options.max_queue);
  }
}

/// Hugging Face exports DETR with one, for batches padded to a common size. Frames fill the input.
bool has_pixel_mask(const std::vector<TensorInfo>& inputs) {
  return inputs.size() == 2 && inputs[1].name == "pixel_mask" && inputs[1].shape.size() == 3;
}

Shapes shapes_for_frames(const std::vector<TensorInfo>& inputs, const Shape& image) {
  if (!has_pixel_mask(inputs)) return {image};
  Shape mask = inputs[1].shape;
  for (int axis = 0; axis < 3; ++axis) {
    if (mask[axis] < 0) mask[axis] = image[axis == 0 ? 0 : axis + 1];
  }
  return {image, mask};
}

std::optional<Shape> find_image_shape(Model& model, const Shapes& hinted,
                                      const InputOptions& options) {
  const bool sized = options.width || options.height;
  std::vector<TensorInfo> inputs = model.graph->inputs;
  if (has_pixel_mask(inputs)) inputs.pop_back();
  if (!sized && inputs.size() == 1 && !hinted[0].empty()) {
    std::copy(hinted[0].begin() + 1, hinted[0].end(), inputs[0].shape.begin() + 1);
  }
  try {
    return image_input_shape(inputs, model.graph->metadata, options);
  } catch (const Error& error) {
    if (sized || error.code() != ErrorCode::invalid_argument) throw;
    model.info.why_no_frames = error.what();
    return std::nullopt;
  }
}

/// Tries made-up sides. A shape that the model rejects says nothing of those that requests bring.
std::optional<Error> unsupported_at_any_shape(const graph::Graph& graph) {
  Shapes shapes = shapes_of(graph.inputs);
  for (Shape& shape : shapes) {
    if (!shape.empty() && shape[0] < 0) shape[0] = 1;
    std::ranges::replace(shape, -1, 64);
  }
  try {
    graph::output_shapes(graph, shapes);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::unsupported) return error;
  }
  return std::nullopt;
}

/// Returns the outputs' shapes, where the model can be lowered at a known shape.
std::optional<Shapes> try_lowering(Model& model) {
  model.info.unsupported_operators = graph::unsupported_operators(*model.graph);
  if (!model.info.unsupported_operators.empty()) {
    model.not_cuda = Error(ErrorCode::unsupported,
                           fmt::format("the cuda back end lacks these operators: {}",
                                       fmt::join(model.info.unsupported_operators, ", ")));
  } else if (!model.known_shapes.empty()) {
    try {
      return graph::output_shapes(*model.graph, model.known_shapes.front());
    } catch (const Error& error) {
      // On the CPU, ONNX Runtime is the judge of whether the model is valid.
      model.not_cuda = error;
    }
  } else {
    model.not_cuda = unsupported_at_any_shape(*model.graph);
  }
  return std::nullopt;
}

std::optional<Shapes> declared_or_probed(const graph::Graph& graph, const Shapes& inputs,
                                         const Probe& probe) {
  Shapes shapes = shapes_of(graph.outputs);
  const bool declared = std::ranges::none_of(shapes, [](const Shape& s) { return s.empty(); });
  for (Shape& shape : shapes) {
    if (!shape.empty() && shape[0] < 0) shape[0] = inputs[0][0];
  }
  if (declared && is_concrete(shapes)) return shapes;
  if (!probe) return std::nullopt;
  std::vector<Tensor> samples;
  for (const TensorInfo& input : graph.inputs)
    samples.push_back(sample_input(input.type, inputs[samples.size()], 0));
  return shapes_of(probe(samples));
}

void find_vision(Model& model, const Shapes& output_shapes, const ModelOptions& options) {
  TensorInfo input = model.graph->inputs[0];
  input.shape = model.known_shapes[0][0];
  std::vector<TensorInfo> outputs = model.graph->outputs;
  for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i].shape = output_shapes.at(i);
  model.vision =
      describe_vision(input, outputs, model.graph->metadata, options, model.info.why_no_frames);
  if (!model.vision) return;
  if (has_pixel_mask(model.graph->inputs)) {
    const DataType type = model.graph->inputs[1].type;
    const Shape& shape = model.known_shapes[0][1];
    model.vision->mask =
        tensor_of(type, shape, std::vector<float>(checked_bytes(type, shape) / size_of(type), 1));
  }

  const Preparation& preparation = model.vision->preparation;
  model.info.head = model.vision->head.kind;
  model.info.labels = model.vision->labels;
  model.info.input = {.width = preparation.width,
                      .height = preparation.height,
                      .resize = preparation.resize,
                      .order = preparation.order,
                      .scale = preparation.scale,
                      .mean = preparation.mean,
                      .deviation = preparation.deviation,
                      .padding = preparation.padding};
}

}  // namespace

Model read_model(const std::filesystem::path& path, const ModelOptions& options,
                 const Probe& probe) {
  check_counts(options);
  Model model{.graph = std::make_shared<const graph::Graph>(graph::import_onnx(path))};
  const graph::Graph& graph = *model.graph;
  model.info = {.name = options.name.empty() ? path.stem().string() : options.name,
                .opset = graph.opset,
                .inputs = graph.inputs,
                .outputs = graph.outputs,
                .metadata = graph.metadata};

  const Shapes hinted = apply_hints(graph.inputs, options.shapes);
  const std::optional<Shape> image = find_image_shape(model, hinted, options.input);
  if (image) model.known_shapes.push_back(shapes_for_frames(graph.inputs, *image));
  if (is_concrete(hinted)) model.known_shapes.push_back(hinted);

  std::optional<Shapes> outputs = try_lowering(model);
  if (model.not_cuda) model.info.why_not_cuda = model.not_cuda->what();
  if (image && !outputs) outputs = declared_or_probed(graph, model.known_shapes[0], probe);
  if (image && outputs) {
    find_vision(model, *outputs, options);
  } else if (image) {
    model.info.why_no_frames =
        "the model does not declare its outputs' shapes, so its head is found when it is loaded";
  }
  model.batch_of_one = common_rows(shapes_of(graph.inputs)) == 1 &&
                       common_rows(outputs.value_or(shapes_of(graph.outputs))) == 1;
  return model;
}

ModelInfo inspect(const std::filesystem::path& model, const ModelOptions& options) {
  return read_model(model, options).info;
}

}  // namespace framewell
