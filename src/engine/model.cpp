#include "engine/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <framewell/limits.hpp>

#include "core/elements.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "engine/misfit.hpp"
#include "engine/warmup.hpp"
#include "graph/analysis.hpp"
#include "graph/lower.hpp"
#include "graph/obstacles.hpp"

namespace framewell {
namespace {

void check_counts(const ModelOptions& options) {
  if (options.max_batch < 1 || options.max_batch > limits::batch) {
    fail(options.max_batch < 1 ? ErrorCode::invalid_argument : ErrorCode::limit_exceeded,
         "the largest batch must be from 1 to {}, but {} was given", limits::batch,
         options.max_batch);
  }
  if (options.shape_cache_bytes < 0) {
    fail(ErrorCode::invalid_argument, "the cache of shapes cannot hold {} bytes",
         options.shape_cache_bytes);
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

/// RT-DETR's own export scales its boxes to these. It is given its input's, as other detectors use.
bool has_target_sizes(const std::vector<TensorInfo>& inputs) {
  return inputs.size() == 2 && inputs[1].name == "orig_target_sizes" &&
         inputs[1].shape.size() == 2 && inputs[1].shape[1] == 2;
}

Shapes shapes_for_frames(const std::vector<TensorInfo>& inputs, const Shape& image) {
  if (inputs.size() == 1) return {image};
  Shape second = inputs[1].shape;
  for (std::size_t axis = 0; axis < second.size(); ++axis) {
    if (second[axis] < 0) second[axis] = image[axis == 0 ? 0 : axis + 1];
  }
  return {image, second};
}

Tensor second_input(const std::vector<TensorInfo>& inputs, const Shape& shape,
                    const Preparation& preparation) {
  const DataType type = inputs[1].type;
  std::vector<float> values(checked_bytes(type, shape) / size_of(type), 1);
  for (std::size_t index = 0; has_target_sizes(inputs) && index < values.size(); ++index) {
    values[index] = static_cast<float>(index % 2 == 0 ? preparation.width : preparation.height);
  }
  return tensor_of(type, shape, values);
}

/// `largest` is the user's largest shape of the image input, which may leave axes open.
std::optional<Shape> find_image_shape(Model& model, const Shape& largest,
                                      const ModelOptions& options) {
  const graph::Graph& graph = *model.graph;
  const bool sized = options.input.width || options.input.height;
  std::vector<TensorInfo> inputs = graph.inputs;
  if (has_pixel_mask(inputs) || has_target_sizes(inputs)) inputs.pop_back();
  if (!sized && inputs.size() == 1 && !largest.empty()) {
    std::copy(largest.begin() + 1, largest.end(), inputs[0].shape.begin() + 1);
  }
  try {
    const InputOptions size =
        inputs.size() == 1 ? with_text_size(inputs[0], graph.outputs, graph.metadata, options)
                           : options.input;
    return image_input_shape(inputs, graph.metadata, size);
  } catch (const Error& error) {
    if (sized || error.code() != ErrorCode::invalid_argument) throw;
    model.info.why_no_frames = error.what();
    return std::nullopt;
  }
}

/// Frames are batched as they come, so only their other axes have to lie in the range.
void check_frames_in_range(const Ranges& ranges, Shapes shapes) {
  for (std::size_t input = 0; input < shapes.size(); ++input) {
    if (const ShapeRange* range = ranges.of(input)) shapes[input][0] = range->least[0];
  }
  ranges.check(shapes);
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
std::optional<Shapes> try_lowering(Model& model, const std::optional<Shapes>& inputs,
                                   Precision precision) {
  model.info.unsupported_operators = graph::unsupported_operators(*model.graph);
  if (!model.info.unsupported_operators.empty()) {
    model.not_cuda = Error(ErrorCode::unsupported,
                           fmt::format("the cuda back end lacks these operators: {}",
                                       fmt::join(model.info.unsupported_operators, ", ")));
  } else if (inputs) {
    try {
      model.lowered =
          std::make_shared<graph::Program>(graph::lower(*model.graph, *inputs, precision));
      model.lowered_at = *inputs;
      Shapes outputs;
      for (const graph::View& output : model.lowered->outputs) outputs.push_back(output.shape);
      return outputs;
    } catch (const Error& error) {
      // On the CPU, ONNX Runtime is the judge of whether the model is valid.
      const bool rejected = error.code() == ErrorCode::invalid_model;
      model.not_cuda = rejected ? find_misfit(*model.graph, *inputs).value_or(error) : error;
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
  samples.reserve(graph.inputs.size());
  for (const TensorInfo& input : graph.inputs)
    samples.push_back(sample_input(input.type, inputs[samples.size()], 0));
  try {
    return shapes_of(probe(samples));
  } catch (const Error& error) {
    throw find_misfit(graph, inputs).value_or(error);
  }
}

void find_vision(Model& model, const Shapes& input_shapes, const Shapes& output_shapes,
                 const ModelOptions& options) {
  TensorInfo input = model.graph->inputs[0];
  input.shape = input_shapes[0];
  std::vector<TensorInfo> outputs = model.graph->outputs;
  for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i].shape = output_shapes.at(i);
  model.vision =
      describe_vision(input, outputs, model.graph->metadata, options, model.info.why_no_frames);
  if (!model.vision) return;
  const Preparation& preparation = model.vision->preparation;
  if (input_shapes.size() == 2) {
    model.vision->second_input = second_input(model.graph->inputs, input_shapes[1], preparation);
  }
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

std::string name_of(const std::filesystem::path& path, const ModelOptions& options) {
  return options.name.empty() ? path.stem().string() : options.name;
}

Model read_model(const std::filesystem::path& path, const ModelOptions& options,
                 const Probe& probe) {
  return understand(graph::import_with_fingerprint(path), options, probe);
}

Model understand(graph::Import imported, const ModelOptions& options, const Probe& probe) {
  check_counts(options);
  Model model{.graph = std::make_shared<const graph::Graph>(std::move(imported.graph)),
              .fingerprint = std::move(imported.fingerprint)};
  const graph::Graph& graph = *model.graph;
  model.info = {.name = name_of(graph.path, options),
                .opset = graph.opset,
                .inputs = graph.inputs,
                .outputs = graph.outputs,
                .metadata = graph.metadata};

  model.ranges = Ranges(graph.inputs, options.ranges);
  const Shapes hinted = apply_hints(graph.inputs, options.shapes);
  model.tensor_shapes = model.ranges.steps(hinted);
  // Beside ranges, hints for only some inputs just fill in the steps.
  if (is_concrete(hinted) && (model.ranges.empty() || options.shapes.size() == hinted.size())) {
    model.ranges.check(hinted);
    model.tensor_shapes.push_back(hinted);
  }

  const ShapeRange* range = model.ranges.of(0);
  const Shape largest = range != nullptr ? range->most : hinted.empty() ? Shape() : hinted[0];
  const std::optional<Shape> image = find_image_shape(model, largest, options);
  std::optional<Shapes> first;
  if (image) {
    first = shapes_for_frames(graph.inputs, *image);
    check_frames_in_range(model.ranges, *first);
  } else if (!model.tensor_shapes.empty()) {
    first = model.tensor_shapes.front();
  }

  std::optional<Shapes> outputs = try_lowering(model, first, options.precision);
  if (model.not_cuda) {
    model.info.why_not_cuda = model.not_cuda->what();
    for (const auto& each : find_obstacles(graph, first.value_or(shapes_of(graph.inputs)))) {
      model.info.unsupported_nodes.push_back({each.node, each.op, each.reason});
    }
  }
  if (image && !outputs) outputs = declared_or_probed(graph, *first, probe);
  if (image && outputs) {
    find_vision(model, *first, *outputs, options);
  } else if (image) {
    const bool misfit = model.not_cuda && model.not_cuda->code() == ErrorCode::invalid_argument;
    model.info.why_no_frames =
        misfit ? model.not_cuda->what()
               : "the model does not declare its outputs' shapes, so its head is found when it is "
                 "loaded";
  }
  if (model.vision) {
    // A hint that names the frames' own size asks for that one alone.
    const bool fixed = range == nullptr && with_rows({hinted[0]}, 1) == with_rows({*image}, 1);
    model.canvases.emplace(*model.vision, *first, fixed ? *image : graph.inputs[0].shape,
                           model.ranges);
  } else if (image &&
             (options.input.width || options.input.height || graph.metadata.contains("imgsz"))) {
    model.tensor_shapes.insert(model.tensor_shapes.begin(), *first);
  }
  model.batch_of_one = common_rows(shapes_of(graph.inputs)) == 1 &&
                       common_rows(outputs.value_or(shapes_of(graph.outputs))) == 1;
  return model;
}

ModelInfo inspect(const std::filesystem::path& model, const ModelOptions& options) {
  return read_model(model, options).info;
}

}  // namespace framewell
