#include <algorithm>
#include <cmath>

#include "graph/operators/registry.hpp"
#include "graph/operators/remap.hpp"

namespace framewell::graph {
namespace {

struct Axis {
  int index = 0;
  std::int64_t from = 0;
  std::int64_t to = 0;
  float scale = 1;
};

std::vector<Axis> resized_axes(const Call& call) {
  const Value& x = call.input(0);
  const auto* listed = call.node.find<Shape>("axes");
  const std::vector<int> axes =
      listed != nullptr ? axes_of(*listed, x.rank()) : row_major(x.rank());
  const std::size_t scales_input = call.node.op == "Upsample" || call.opset < 11 ? 1 : 2;
  const auto attribute = call.node.get<std::vector<float>>("scales", {});
  std::vector<double> scales(attribute.begin(), attribute.end());
  if (call.has(scales_input)) scales = call.numbers(scales_input, "scales");
  const Shape sizes = scales.empty() ? call.integers(3, "sizes") : Shape{};
  require(scales.size() + sizes.size() == axes.size(), "its scales or sizes do not fit {}",
          to_string(x.shape));

  std::vector<Axis> result;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    Axis axis{axes[i], x.shape[axes[i]]};
    const auto from = static_cast<float>(axis.from);
    if (sizes.empty()) {
      require(scales[i] > 0 && scales[i] < 0x1p24, "it has a scale of {}", scales[i]);
      axis.scale = static_cast<float>(scales[i]);
      axis.to = static_cast<std::int64_t>(from * axis.scale);
    } else {
      axis.to = sizes[i];
      axis.scale = static_cast<float>(axis.to) / from;
    }
    if (axis.to == axis.from && (axis.scale == 1 || axis.to == 0)) continue;
    bounded(axis.from, 1, "input side");
    bounded(axis.to, 0, "output side");
    result.push_back(axis);
  }
  // ONNX Runtime copies a tensor that keeps its shape, whatever the scales.
  if (std::all_of(result.begin(), result.end(),
                  [](const Axis& axis) { return axis.to == axis.from; }))
    return {};
  return result;
}

/// In float32, as ONNX Runtime has it, so that positions that fall on a tie round the same way.
float source_position(const std::string& mode, const Axis& axis, std::int64_t position) {
  const auto x = static_cast<float>(position);
  if (mode == "asymmetric") return x / axis.scale;
  if (mode == "align_corners") {
    return axis.to > 1 ? x * static_cast<float>(axis.from - 1) / static_cast<float>(axis.to - 1)
                       : 0;
  }
  if (mode == "pytorch_half_pixel" && axis.to == 1) return 0;
  if (mode == "half_pixel" || mode == "pytorch_half_pixel") return (x + 0.5F) / axis.scale - 0.5F;
  if (mode == "tf_half_pixel_for_nn") return (x + 0.5F) / axis.scale;
  fail(ErrorCode::unsupported, "its coordinate transformation is '{}'", mode);
}

float nearest(const std::string& mode, float position) {
  if (mode == "floor") return std::floor(position);
  if (mode == "ceil") return std::ceil(position);
  return mode == "round_prefer_ceil" ? std::floor(position + 0.5F) : std::ceil(position - 0.5F);
}

struct Blend {
  int axis = 0;
  Shape high;
  Value weight;
};

Value blended(const Call& call, const View& source, Remap remap, std::span<const Blend> blends) {
  if (blends.empty()) return remapped(call.builder, source, call.input(0).type, remap);
  const Value low = blended(call, source, remap, blends.subspan(1));
  remap[blends[0].axis] = blends[0].high;
  const Value high = blended(call, source, remap, blends.subspan(1));
  const Value rise = call.apply(Op::subtract, {high, low});
  return call.apply(Op::add, {low, call.apply(Op::multiply, {rise, blends[0].weight})});
}

Values resize(Call& call) {
  const Node& node = call.node;
  const bool legacy = node.op == "Upsample" || call.opset < 11;
  const std::string mode = node.get<std::string>("mode", "nearest");
  const std::string coordinates =
      node.get<std::string>("coordinate_transformation_mode", legacy ? "asymmetric" : "half_pixel");
  const bool linear = mode == "linear" || mode == "bilinear";
  if ((!linear && mode != "nearest") || node.integer("antialias", 0) != 0 ||
      node.get<std::string>("keep_aspect_ratio_policy", "stretch") != "stretch") {
    fail(ErrorCode::unsupported, "only plain nearest and linear resizing is supported");
  }
  const Value& x = linear ? call.floats(0) : call.input(0);

  Remap remap;
  std::vector<Blend> blends;
  for (const Axis& axis : resized_axes(call)) {
    const char* old_rounding = axis.scale < 1 ? "ceil" : "floor";
    const auto rounding = node.get<std::string>("nearest_mode", legacy ? old_rounding : "");
    Shape& low = remap[axis.index];
    Shape high;
    std::vector<double> weights;
    for (std::int64_t i = 0; i < axis.to; ++i) {
      const float position = std::clamp(source_position(coordinates, axis, i), 0.0F,
                                        static_cast<float>(axis.from - 1));
      low.push_back(static_cast<std::int64_t>(linear ? position : nearest(rounding, position)));
      high.push_back(std::min(low.back() + 1, axis.from - 1));
      weights.push_back(position - static_cast<float>(low.back()));
    }
    if (!linear) continue;
    blends.push_back({axis.index, high,
                      along_axis(call.builder, DataType::float32, weights, axis.index, x.rank())});
  }
  return {blended(call, call.builder.stored(x), remap, blends)};
}

}  // namespace

Operators resize_operators() {
  return {{"Resize", {Role::keeps_axes, resize}}, {"Upsample", {Role::keeps_axes, resize}}};
}

}  // namespace framewell::graph
