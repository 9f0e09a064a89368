#include "engine/misfit.hpp"

#include <fmt/core.h>

#include "core/shape.hpp"
#include "graph/analysis.hpp"

namespace framewell {
namespace {

Shapes with_sides_rounded(Shapes shapes, const std::vector<TensorInfo>& inputs, std::int64_t unit) {
  for (std::size_t input = 0; input < shapes.size(); ++input) {
    const Shape& declared = inputs[input].shape;
    for (std::size_t axis = 1; axis < declared.size(); ++axis) {
      // An image's channels may be open too.
      const bool channels = axis == 1 && declared.size() == 4 && shapes[input][axis] <= 4;
      if (declared[axis] < 0 && !channels)
        shapes[input][axis] = round_up(shapes[input][axis], unit);
    }
  }
  return shapes;
}

std::optional<Error> error_at(const graph::Graph& graph, const Shapes& shapes) {
  try {
    graph::output_shapes(graph, shapes);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace

std::optional<Error> find_misfit(const graph::Graph& graph, const Shapes& shapes) {
  const std::optional<Error> error = error_at(graph, shapes);
  if (!error || error->code() != ErrorCode::invalid_model) return std::nullopt;
  // The coarsest strides of convolutional networks, and the patches of DINOv2 and CLIP.
  for (const std::int64_t unit : {32, 64, 128, 14}) {
    const Shapes rounded = with_sides_rounded(shapes, graph.inputs, unit);
    if (rounded == shapes || error_at(graph, rounded)) continue;
    return Error(ErrorCode::invalid_argument,
                 fmt::format("the model cannot take the shape {} ({}); it can take {}, so give "
                             "sides that are multiples of {}",
                             to_string(shapes), error->what(), to_string(rounded), unit));
  }
  return std::nullopt;
}

}  // namespace framewell
