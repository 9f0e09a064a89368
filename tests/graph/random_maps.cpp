#include <algorithm>
#include <array>
#include <cmath>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "graph/random_draft.hpp"

namespace framewell::test {
namespace {

struct DrawnWindow {
  Shape sides;
  Shape strides{1, 1};
  Shape dilations{1, 1};
  Shape pads;

  std::int64_t reach(int axis) const { return (sides[axis] - 1) * dilations[axis] + 1; }
};

DrawnWindow centred(std::int64_t side, std::int64_t stride = 1) {
  return {.sides = {side, side}, .strides = {stride, stride}, .pads = Shape(4, side / 2)};
}

DrawnWindow any_window(Draft& d, const Drawn& x, bool dilates) {
  DrawnWindow window = centred(d.among({1, 3, 3, 3, 5, 7}));
  if (d.one_in(3)) window.strides = {2, 2};
  if (!d.one_in(3)) return window;
  for (int axis = 0; axis < 2; ++axis) {
    const std::int64_t side = window.sides[axis] = d.between(1, 4);
    window.strides[axis] = d.among({1, 1, 2, 3});
    window.dilations[axis] = dilates ? d.among({1, 1, 2, 3}) : 1;
    window.pads[axis] = d.between(0, side - 1);
    window.pads[axis + 2] = std::max(d.between(0, side - 1),
                                     window.reach(axis) - x.shape[axis + 2] - window.pads[axis]);
  }
  return window;
}

Drawn slide(Draft& d, const std::string& op, const Drawn& x, const Draft::Names& operands,
            const DrawnWindow& window, Draft::Attributes attributes = {}) {
  attributes.insert(
      {{"kernel_shape", window.sides}, {"strides", window.strides}, {"pads", window.pads}});
  if (op == "Conv") attributes["dilations"] = window.dilations;
  Drawn y = d.apply(op, x, operands, attributes);
  for (int axis = 0; axis < 2; ++axis) {
    const std::int64_t padded = x.shape[axis + 2] + window.pads[axis] + window.pads[axis + 2];
    y.shape[axis + 2] = (padded - window.reach(axis)) / window.strides[axis] + 1;
  }
  return y;
}

Drawn batch_norm(Draft& d, const Drawn& x) {
  const Shape each{x.shape[1]};
  return d.apply("BatchNormalization", x,
                 {d.uniform(each, -1.5F, 1.5F), d.uniform(each, -0.5F, 0.5F),
                  d.uniform(each, -0.5F, 0.5F), d.uniform(each, 0.5F, 1.5F)});
}

Drawn convolution(Draft& d, const Drawn& x, std::int64_t to, const DrawnWindow& window,
                  std::int64_t groups = 1) {
  Draft::Names operands{
      d.model.weights({to, x.shape[1] / groups, window.sides[0], window.sides[1]})};
  if (!d.one_in(4)) operands.push_back(d.uniform({to}, -0.5F, 0.5F));
  Drawn y = slide(d, "Conv", x, operands, window, {{"group", groups}});
  y.shape[1] = to;
  return d.one_in(5) ? batch_norm(d, y) : y;
}

Drawn activated(Draft& d, const Drawn& x, std::int64_t to, const DrawnWindow& window,
                std::int64_t groups = 1) {
  return d.activation(convolution(d, x, to, window, groups), 1);
}

/// An earlier map, brought to the size of `x`.
Drawn earlier_like(Draft& d, const Drawn& x) {
  Drawn other = d.maps[d.between(0, std::ssize(d.maps) - 1)];
  Shape shape = x.shape;
  shape[1] = other.shape[1];
  if (shape == other.shape) return other;
  // Other modes put samples exactly between two pixels, where rounding picks one.
  return {d.apply("Resize", other, {"", "", d.model.integers(shape)}, {{"mode", "linear"}}).name,
          shape};
}

Drawn any_dense(Draft& d, const Drawn& x) {
  const DrawnWindow window = any_window(d, x, true);
  return activated(d, x, d.channels(), window);
}

Drawn depthwise(Draft& d, const Drawn& x) {
  const DrawnWindow window = any_window(d, x, true);
  return activated(d, x, x.shape[1] * d.among({1, 1, 1, 2}), window, x.shape[1]);
}

Drawn grouped(Draft& d, const Drawn& x) {
  const std::int64_t groups = d.among({2, 3, 4});
  const Drawn wide = activated(d, x, groups * d.among({2, 4, 5, 8, 16}), centred(1));
  const DrawnWindow window = any_window(d, wide, true);
  return activated(d, wide, groups * d.among({1, 3, 8, 16}), window, groups);
}

/// Convolutions of one input, most with one window. Some are joined, and some only read later.
Drawn siblings(Draft& d, const Drawn& x) {
  const std::int64_t stride = d.among({1, 1, 2});
  const std::int64_t side = d.among({1, 3});
  std::vector<Drawn> joined;
  for (std::int64_t left = d.between(2, 4); left > 0; --left) {
    const DrawnWindow window = centred(d.one_in(4) ? 4 - side : side, stride);
    Drawn y = activated(d, x, d.channels(), window);
    if (d.one_in(2)) y = activated(d, y, d.channels(), centred(3));
    (joined.empty() || d.one_in(2) ? joined : d.maps).push_back(y);
  }
  return joined.size() == 1 ? joined[0] : d.concat(joined, 1);
}

Drawn residual(Draft& d, const Drawn& x) {
  const bool projects = d.one_in(3);
  const std::int64_t stride = projects ? d.between(1, 2) : 1;
  const std::int64_t to = projects ? d.channels() : x.shape[1];
  Drawn y = activated(d, x, d.channels(), centred(1));
  if (d.one_in(2)) y = activated(d, y, y.shape[1], centred(3), d.one_in(2) ? y.shape[1] : 1);
  y = convolution(d, y, to, centred(d.among({1, 3}), stride));
  const bool activates_first = d.one_in(3);
  if (activates_first) y = d.activation(y, 1);
  Drawn shortcut = projects ? convolution(d, x, to, centred(1, stride)) : x;
  if (d.one_in(2)) std::swap(y, shortcut);
  y = d.apply(d.one_in(8) ? "Sub" : "Add", y, {shortcut.name});
  return activates_first ? y : d.activation(y, 1);
}

Drawn split_and_join(Draft& d, const Drawn& x) {
  const std::int64_t half = d.channels();
  const std::int64_t rest = d.one_in(4) ? d.channels() : half;
  std::vector<Drawn> parts = d.split(activated(d, x, half + rest, centred(1)), 1, {half, rest});
  for (std::int64_t left = d.between(1, 2); left > 0; --left) {
    const Drawn y = activated(d, parts.back(), rest, centred(3));
    parts.push_back(d.one_in(2) ? d.apply("Add", parts.back(), {y.name}) : y);
  }
  if (d.one_in(4)) d.maps.push_back(parts.back());
  if (d.one_in(4)) std::swap(parts.front(), parts.back());
  return activated(d, d.concat(parts, 1), d.channels(), centred(1));
}

Drawn squeeze_and_excite(Draft& d, const Drawn& x) {
  const Drawn y = d.one_in(2) ? depthwise(d, x) : x;
  const Drawn pooled =
      d.one_in(3) ? d.mean(y, {2, 3})
                  : Drawn{d.apply("GlobalAveragePool", y).name, {y.shape[0], y.shape[1], 1, 1}};
  const Drawn gate =
      convolution(d, activated(d, pooled, d.channels(), centred(1)), y.shape[1], centred(1));
  return d.apply("Mul", y, {d.apply(d.one_in(2) ? "Sigmoid" : "HardSigmoid", gate).name});
}

Drawn any_pool(Draft& d, const Drawn& x) {
  const DrawnWindow window = any_window(d, x, false);
  if (d.one_in(2)) return slide(d, "MaxPool", x, {}, window);
  return slide(d, "AveragePool", x, {}, window, {{"count_include_pad", d.between(0, 1)}});
}

Drawn pool_pyramid(Draft& d, const Drawn& x) {
  std::vector<Drawn> levels{activated(d, x, d.channels(), centred(1))};
  while (levels.size() < 4) levels.push_back(slide(d, "MaxPool", levels.back(), {}, centred(5)));
  return activated(d, d.concat(levels, 1), d.channels(), centred(1));
}

Drawn upsample(Draft& d, const Drawn& x) {
  if (x.shape[2] * x.shape[3] > (d.large() ? 400 : 40)) return any_pool(d, x);
  const Tensor scales = tensor_of<float>(DataType::float32, {4}, {1, 1, 2, 2});
  Drawn y = d.apply("Resize", x, {"", d.model.constant(scales)},
                    {{"mode", d.one_in(3) ? "linear" : "nearest"},
                     {"coordinate_transformation_mode", "asymmetric"},
                     {"nearest_mode", "floor"}});
  y.shape[2] *= 2;
  y.shape[3] *= 2;
  return d.one_in(2) ? y : d.concat({y, earlier_like(d, y)}, 1);
}

/// Doubles the sides, as U-Nets and super-resolution do.
Drawn learned_upsample(Draft& d, const Drawn& x) {
  if (x.shape[2] * x.shape[3] > (d.large() ? 400 : 40)) return any_dense(d, x);
  const std::int64_t to = d.among({1, 3, 8, 12, 16});
  const Shape shape{x.shape[0], to, 2 * x.shape[2], 2 * x.shape[3]};
  if (d.one_in(3)) {
    return {d.apply("DepthToSpace", activated(d, x, 4 * to, centred(3)), {},
                    {{"blocksize", std::int64_t{2}}, {"mode", d.one_in(2) ? "CRD" : "DCR"}})
                .name,
            shape};
  }
  const std::int64_t side = d.between(2, 4);
  const float reach = 1 / std::sqrt(static_cast<float>(x.shape[1]));
  const Drawn y = d.apply(
      "ConvTranspose", x,
      {d.uniform({x.shape[1], to, side, side}, -reach, reach), d.uniform({to}, -0.5F, 0.5F)},
      {{"strides", Shape{2, 2}},
       {"pads", Shape(4, (side - 1) / 2)},
       {"output_padding", Shape(2, side % 2)}});
  const Drawn doubled{y.name, shape};
  return d.activation(d.one_in(2) ? batch_norm(d, doubled) : doubled, 1);
}

/// Along the pixels as one line.
Drawn line_convolution(Draft& d, const Drawn& x) {
  Shape shape = x.shape;
  const std::int64_t side = d.among({1, 3, 5});
  const Drawn line = d.reshape(x, {shape[0], shape[1], shape[2] * shape[3]});
  shape[1] = d.channels();
  const Drawn y = d.apply("Conv", line, {d.model.weights({shape[1], x.shape[1], side})},
                          {{"pads", Shape(2, side / 2)}});
  return d.activation(d.reshape(y, shape), 1);
}

Drawn meet_earlier(Draft& d, const Drawn& x) {
  const Drawn other = earlier_like(d, x);
  if (d.one_in(2)) return d.concat({other, x}, 1);
  const Drawn alike = convolution(d, other, x.shape[1], centred(1));
  if (d.one_in(3)) return d.apply("Mul", x, {d.apply("Sigmoid", alike).name});
  return d.apply(d.one_in(3) ? "Max" : "Add", x, {alike.name});
}

Drawn shuffle_channels(Draft& d, const Drawn& x) {
  const Shape& s = x.shape;
  const std::int64_t groups = s[1] % 2 == 0 ? 2 : s[1] % 3 == 0 ? 3 : 1;
  const Drawn apart = d.reshape(x, {s[0], groups, s[1] / groups, s[2], s[3]});
  return d.reshape(d.transpose(apart, {0, 2, 1, 3, 4}), s);
}

Drawn move_about(Draft& d, const Drawn& x) {
  const std::int64_t axis = d.between(1, 3);
  const std::int64_t side = x.shape[axis];
  const std::int64_t first = d.between(0, side / 2);
  switch (d.between(0, 5)) {
    case 0:
      return d.transpose(x, {0, 1, 3, 2});
    case 1:
      return d.slice(x, axis, first, d.between(1, side - first));
    case 2:
      return d.slice(x, axis, side - 1, divide_up(side, 2), -2);
    case 3:
      return d.concat({d.slice(x, axis, first, side - first), d.activation(x, 1)}, axis);
    case 4:
      return d.reshape(x, {x.shape[0], x.shape[1], x.shape[3], x.shape[2]});
    default:
      const Shape pads{0, 0, d.between(0, 2), d.between(0, 2), 0, 0, d.between(0, 2), 1};
      Drawn y = d.apply("Pad", x, {d.model.integers(pads)},
                        {{"mode", d.one_in(3) ? "edge" : "constant"}});
      for (int i = 2; i < 4; ++i) y.shape[i] += pads[i] + pads[i + 4];
      return y;
  }
}

Drawn normalise_map(Draft& d, const Drawn& x) {
  const Shape each{x.shape[1]};
  switch (d.between(0, 3)) {
    case 0:
      return d.activation(batch_norm(d, x), 1);
    case 1:
      return d.apply("Softmax", x, {}, {{"axis", d.between(1, 3)}});
    case 2:
      return d.apply("Add", d.apply("Mul", x, {d.uniform({x.shape[1], 1, 1}, -1, 1)}),
                     {d.uniform({x.shape[2], x.shape[3]}, -1, 1)});
    default:
      // With a small epsilon, a flat map would magnify its rounding errors.
      return d.apply("InstanceNormalization", x,
                     {d.uniform(each, 0.5F, 1), d.uniform(each, -0.5F, 0.5F)},
                     {{"epsilon", 0.25F}});
  }
}

}  // namespace

Drawn dense_convolution(Draft& draft, const Drawn& x, std::int64_t to, std::int64_t side,
                        std::int64_t stride) {
  return activated(draft, x, to, centred(side, stride));
}

Drawn map_block(Draft& draft, const Drawn& x) {
  constexpr std::array blocks{any_dense,       any_dense,      any_dense,          depthwise,
                              grouped,         siblings,       siblings,           residual,
                              residual,        split_and_join, squeeze_and_excite, any_pool,
                              pool_pyramid,    upsample,       meet_earlier,       shuffle_channels,
                              move_about,      move_about,     normalise_map,      learned_upsample,
                              line_convolution};
  return blocks[draft.between(0, blocks.size() - 1)](draft, x);
}

}  // namespace framewell::test
