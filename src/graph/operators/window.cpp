#include "graph/operators/window.hpp"

#include <algorithm>

namespace framewell::graph {

Sweeps stated_sweeps(const Call& call, const Shape& kernel) {
  const Value& x = call.input(0);
  require(x.rank() > 2, "its input {} has no spatial axis", to_string(x.shape));
  if (x.rank() > 5) fail(ErrorCode::unsupported, "its input has more than 3 spatial axes");
  const std::size_t count = x.rank() - 2;
  const Shape strides = call.node.get("strides", Shape(count, 1));
  const Shape dilations = call.node.get("dilations", Shape(count, 1));
  const Shape pads = call.node.get("pads", Shape(2 * count, 0));
  require(kernel.size() == count && strides.size() == count && dilations.size() == count &&
              pads.size() == 2 * count,
          "its kernel, strides, dilations or pads do not fit {} spatial axes", count);

  Sweeps sweeps;
  for (std::size_t i = 0; i < count; ++i) {
    sweeps.push_back({bounded(kernel[i], 1, "kernel side"), bounded(strides[i], 1, "stride"),
                      bounded(dilations[i], 1, "dilation"), bounded(pads[i], 0, "pad"),
                      bounded(pads[i + count], 0, "pad")});
    bounded(sweeps.back().reach(), 1, "reach");
  }
  return sweeps;
}

Sweeps fitted_sweeps(const Call& call, const Shape& kernel) {
  Sweeps sweeps = stated_sweeps(call, kernel);
  const std::string automatic = automatic_padding(call.node);
  const bool rounds_up = call.node.integer("ceil_mode", 0) != 0;
  for (std::size_t i = 0; i < sweeps.size(); ++i) {
    Sweep& sweep = sweeps[i];
    const std::int64_t side = call.input(0).shape[2 + i];
    const std::int64_t stride = sweep.stride;
    if (automatic.starts_with("SAME")) {
      const std::int64_t total =
          std::max<std::int64_t>((divide_up(side, stride) - 1) * stride + sweep.reach() - side, 0);
      sweep.before = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
      sweep.after = total - sweep.before;
    }
    const std::int64_t room = side + sweep.before + sweep.after - sweep.reach();
    require(side > 0 && room > (rounds_up ? -stride : -1),
            "its window of {} does not fit a side of {}; the input is too small", sweep.reach(),
            side);
    std::int64_t last = rounds_up ? divide_up(room, stride) : room / stride;
    if (rounds_up && last * stride >= side + sweep.before) --last;
    sweep.steps = last + 1;
  }
  return sweeps;
}

std::string automatic_padding(const Node& node) {
  if (node.get<std::string>("auto_pad", "").empty()) return "NOTSET";
  return choice_of(node, "auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
}

Window window_of(const Sweep& height, const Sweep& width) {
  bounded(height.size * width.size, 1, "window area");
  return {{height.size, width.size},
          {height.stride, width.stride},
          {height.dilation, width.dilation},
          {height.before, width.before},
          {height.after, width.after}};
}

Value with_axis(Builder& builder, const Value& value, int axis) {
  Shape shape = value.shape;
  shape.insert(shape.begin() + axis, 1);
  return builder.reshape(value, shape);
}

}  // namespace framewell::graph
