#include <algorithm>
#include <cmath>

#include "graph/operators/registry.hpp"
#include "graph/operators/remap.hpp"
#include "graph/operators/window.hpp"

namespace framewell::graph {
namespace {

struct Resizing {
  bool legacy = false;
  int radius = 0;  ///< Of the kernel: 0 for the nearest, 1 for linear, 2 for cubic.
  std::string coordinates;
  std::string policy;

  bool crops() const { return coordinates == "tf_crop_and_resize"; }
};

Resizing resizing_of(const Node& node, bool legacy) {
  const std::string mode = choice_of(node, "mode", {"nearest", "linear", "bilinear", "cubic"});
  return {legacy,
          mode == "nearest" ? 0
          : mode == "cubic" ? 2
                            : 1,
          legacy ? "asymmetric"
                 : choice_of(
                       node, "coordinate_transformation_mode",
                       {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                        "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"}),
          choice_of(node, "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"})};
}

struct Axis {
  int index = 0;
  std::int64_t from = 0;
  std::int64_t to = 0;
  float scale = 1;
  float start = 0;  ///< Of a crop, as shares of the side.
  float end = 1;
};

void keep_aspect_ratio(std::vector<Axis>& axes, bool shrinks) {
  const auto [least, most] = std::minmax_element(
      axes.begin(), axes.end(), [](const Axis& a, const Axis& b) { return a.scale < b.scale; });
  const float scale = (shrinks ? least : most)->scale;
  for (Axis& axis : axes) {
    axis.scale = scale;
    axis.to = std::llround(scale * static_cast<float>(axis.from));
  }
}

std::vector<Axis> resized_axes(const Call& call, const Resizing& how) {
  const Value& x = call.input(0);
  const auto* listed = call.node.find<Shape>("axes");
  const std::vector<int> axes =
      listed != nullptr ? axes_of(*listed, x.rank()) : row_major(x.rank());
  const std::size_t scales_input = how.legacy ? 1 : 2;
  const auto attribute = call.node.get<std::vector<float>>("scales", {});
  std::vector<double> scales(attribute.begin(), attribute.end());
  if (call.has(scales_input)) scales = call.numbers(scales_input, "scales");
  const Shape sizes = scales.empty() ? call.integers(3, "sizes") : Shape{};
  require(!axes.empty() && scales.size() + sizes.size() == axes.size(),
          "its scales or sizes do not fit {}", to_string(x.shape));
  const std::vector<double> region =
      how.crops() ? call.numbers(1, "region") : std::vector<double>{};
  require(!how.crops() || (region.size() == 2 * axes.size() &&
                           std::all_of(region.begin(), region.end(),
                                       [](double r) { return std::abs(r) < 0x1p24; })),
          "its region does not fit {}", to_string(x.shape));

  std::vector<Axis> result;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    Axis axis{axes[i], x.shape[axes[i]]};
    const auto from = static_cast<float>(axis.from);
    if (sizes.empty()) {
      require(scales[i] > 0 && scales[i] < 0x1p24, "it has a scale of {}", scales[i]);
      axis.scale = static_cast<float>(scales[i]);
      axis.to = axis.scale == 1 ? axis.from
                                : static_cast<std::int64_t>(std::min(from * axis.scale, 0x1p60F));
    } else {
      axis.to = sizes[i];
      axis.scale = axis.from == 0 ? 1 : static_cast<float>(axis.to) / from;
    }
    if (how.crops()) {
      axis.start = static_cast<float>(region[i]);
      axis.end = static_cast<float>(region[axes.size() + i]);
    }
    result.push_back(axis);
  }
  if (!sizes.empty() && how.policy != "stretch")
    keep_aspect_ratio(result, how.policy == "not_larger");

  const auto keeps_side = [](const Axis& axis) { return axis.to == axis.from; };
  // ONNX Runtime copies a tensor that keeps its shape, whatever the scales and the region.
  if (std::all_of(result.begin(), result.end(), keeps_side)) return {};
  std::erase_if(result, [&](const Axis& axis) {
    return keeps_side(axis) && (axis.scale == 1 || axis.to == 0);
  });
  for (const Axis& axis : result) {
    bounded(axis.from, 1, "input side");
    bounded(axis.to, 0, "output side");
  }
  return result;
}

/// In float32, as ONNX Runtime has it, so that positions that fall on a tie round the same way.
float source_position(const Resizing& how, const Axis& axis, std::int64_t position) {
  const std::string& mode = how.coordinates;
  const auto x = static_cast<float>(position);
  const auto from = static_cast<float>(axis.from);
  const auto to = static_cast<float>(axis.to);
  if (mode == "asymmetric") return x / axis.scale;
  if (mode == "align_corners") return axis.to > 1 ? x * (from - 1) / (to - 1) : 0;
  if (how.crops()) {
    if (axis.to == 1) return (axis.start + axis.end) / 2 * (from - 1);
    return axis.start * (from - 1) + x * (axis.end - axis.start) * (from - 1) / (to - 1);
  }
  if (mode == "tf_half_pixel_for_nn") return (x + 0.5F) / axis.scale;
  if (mode == "pytorch_half_pixel" && axis.to == 1) return 0;
  const float shift =
      mode == "half_pixel_symmetric" ? from / 2 * (1 - to / (axis.scale * from)) : 0;
  return shift + (x + 0.5F) / axis.scale - 0.5F;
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

/// Nearest and linear resizing are one expression, which fuses with what follows.
Value picked(const Call& call, const Resizing& how, const std::vector<Axis>& axes) {
  const Value& x = call.input(0);
  Remap remap;
  std::vector<Blend> blends;
  for (const Axis& axis : axes) {
    const char* old_rounding = axis.scale < 1 ? "ceil" : "floor";
    const auto rounding =
        call.node.get<std::string>("nearest_mode", how.legacy ? old_rounding : "");
    Shape& low = remap[axis.index];
    Shape high;
    std::vector<double> weights;
    for (std::int64_t i = 0; i < axis.to; ++i) {
      const float position =
          std::clamp(source_position(how, axis, i), 0.0F, static_cast<float>(axis.from - 1));
      low.push_back(
          static_cast<std::int64_t>(how.radius > 0 ? position : nearest(rounding, position)));
      high.push_back(std::min(low.back() + 1, axis.from - 1));
      weights.push_back(position - static_cast<float>(low.back()));
    }
    if (how.radius == 0) continue;
    blends.push_back({axis.index, high,
                      along_axis(call.builder, DataType::float32, weights, axis.index, x.rank())});
  }
  return blended(call, call.builder.stored(x), remap, blends);
}

/// Any kernel along one axis, as a sum over a further axis of taps.
Value filtered(const Call& call, const Resizing& how, const Value& x, const Axis& axis) {
  Builder& builder = call.builder;
  const bool smooths = call.node.integer("antialias", 0) != 0 && axis.to > 0;
  const double stretch = smooths ? std::max(1.0, 1.0 / axis.scale) : 1;
  const auto half = bounded(std::llround(std::ceil(how.radius * stretch)), 1, "kernel radius");
  std::vector<double> positions(axis.to);
  for (std::int64_t i = 0; i < axis.to; ++i) positions[i] = source_position(how, axis, i);

  const int last = x.rank();
  const Symbol position(builder,
                        along_axis(builder, DataType::float64, positions, axis.index, last + 1));
  const Symbol tap = places(builder, 2 * half, last, last + 1).as(DataType::float64);
  const Symbol pixel = position.apply(Op::floor) + (tap - (half - 1));
  const Symbol inside = pixel.clamp(0, axis.from - 1);
  const Symbol distance =
      ((pixel - position).apply(Op::abs) / stretch).apply(Op::minimum, how.radius);
  Symbol weight = how.radius == 1 ? 1 - distance
                                  : cubic_weight(distance, call.node.get("cubic_coeff_a", -0.75F));
  if (call.node.integer("exclude_outside", 0) != 0) weight = equal(inside, pixel).choose(weight, 0);
  weight = (weight / weight.reduce(Op::add, {last})).as(DataType::float32);

  Shape shape = x.shape;
  shape[axis.index] = axis.to;
  Shape with_taps = shape;
  with_taps.push_back(2 * half);
  const Value repeated =
      call.run("Expand", {with_axis(builder, x, last), builder.integers({2 * half})});
  const Symbol taken(builder, gathered_along(builder, repeated, inside.as(DataType::int32),
                                             axis.index, with_taps));
  return (taken * weight).reduce(Op::add, {last}).reshape(shape);
}

Values resize(Call& call) {
  const Resizing how = resizing_of(call.node, call.node.op == "Upsample" || call.opset < 11);
  Value x = how.radius > 0 ? call.floats(0) : call.input(0);
  const std::vector<Axis> axes = resized_axes(call, how);
  if (how.radius == 2 || (how.radius == 1 && call.node.integer("antialias", 0) != 0)) {
    for (const Axis& axis : axes) x = filtered(call, how, x, axis);
  } else {
    x = picked(call, how, axes);
  }
  if (!how.crops()) return {x};
  for (const Axis& axis : axes) {
    std::vector<double> inside(axis.to);
    for (std::int64_t i = 0; i < axis.to; ++i) {
      const float position = source_position(how, axis, i);
      inside[i] = position >= 0 && position <= static_cast<float>(axis.from - 1) ? 1 : 0;
    }
    const Symbol shown(call.builder,
                       along_axis(call.builder, DataType::boolean, inside, axis.index, x.rank()));
    x = shown.choose({call.builder, x}, call.node.get("extrapolation_value", 0.0F));
  }
  return {x};
}

}  // namespace

Operators resize_operators() {
  const Operator both{Role::keeps_axes, resize, [](const Node& node) { resizing_of(node, false); }};
  return {{"Resize", both}, {"Upsample", both}};
}

}  // namespace framewell::graph
