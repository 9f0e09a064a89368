#include "graph/random_draft.hpp"

#include <cmath>

#include "support/support.hpp"

namespace framewell::test {

std::int64_t Draft::between(std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(random_() % (most - least + 1));
}

std::int64_t Draft::among(std::initializer_list<std::int64_t> choices) {
  return choices.begin()[between(0, std::ssize(choices) - 1)];
}

std::int64_t Draft::channels() {
  if (one_in(3)) return large_ ? among({1, 3, 6, 15, 18, 42, 85, 100}) : between(1, 18);
  return large_ ? among({8, 16, 24, 32, 48, 64, 80, 128, 144, 256}) : among({8, 16, 16, 24, 32});
}

std::string Draft::uniform(const Shape& shape, float low, float high) {
  return model.constant(random_tensor(shape, random_(), low, high));
}

Drawn Draft::apply(const std::string& op, const Drawn& x, Names others,
                   const Attributes& attributes) {
  others.insert(others.begin(), x.name);
  return {model.node(op, others, attributes), x.shape};
}

Drawn Draft::reshape(const Drawn& x, const Shape& shape) {
  Shape written = shape;
  if (one_in(2)) written[between(0, std::ssize(shape) - 1)] = -1;
  return {apply("Reshape", x, {model.integers(written)}).name, shape};
}

Drawn Draft::transpose(const Drawn& x, const Shape& order) {
  Drawn y = apply("Transpose", x, {}, {{"perm", order}});
  for (std::size_t axis = 0; axis < order.size(); ++axis) y.shape[axis] = x.shape[order[axis]];
  return y;
}

Drawn Draft::slice(const Drawn& x, std::int64_t axis, std::int64_t first, std::int64_t count,
                   std::int64_t step) {
  const std::int64_t end = first + count * step;
  Drawn y = apply("Slice", x,
                  {model.integers({first}), model.integers({end < 0 ? INT32_MIN : end}),
                   model.integers({axis}), model.integers({step})});
  y.shape[axis] = count;
  return y;
}

Drawn Draft::concat(const std::vector<Drawn>& parts, std::int64_t axis) {
  Shape shape = parts[0].shape;
  shape[axis] = 0;
  Names names;
  for (const Drawn& part : parts) {
    names.push_back(part.name);
    shape[axis] += part.shape[axis];
  }
  return {model.node("Concat", names, {{"axis", axis}}), shape};
}

std::vector<Drawn> Draft::split(const Drawn& x, std::int64_t axis, const Shape& sizes) {
  std::vector<Drawn> parts;
  for (const std::string& name : model.node("Split", {x.name, model.integers(sizes)},
                                            {{"axis", axis}}, static_cast<int>(sizes.size()))) {
    parts.push_back({name, x.shape});
    parts.back().shape[axis] = sizes[parts.size() - 1];
  }
  return parts;
}

Drawn Draft::mean(const Drawn& x, const Shape& axes) {
  Drawn y = apply("ReduceMean", x, {}, {{"axes", axes}});
  for (const std::int64_t axis : axes) y.shape[axis] = 1;
  return y;
}

Drawn Draft::product(const Drawn& left, const Drawn& right) {
  Drawn y = apply("MatMul", left, {right.name});
  y.shape.back() = right.shape.back();
  return y;
}

Drawn Draft::activation(const Drawn& x, std::int64_t axis) {
  const auto by = [&](const std::string& op, const Drawn& value, float number) {
    return apply(op, value, {model.scalar(number)});
  };
  const auto clip = [&](const Drawn& value, float most) {
    return apply("Clip", value, {model.scalar(0), model.scalar(most)});
  };
  const auto gated = [&](const Drawn& gate) { return apply("Mul", x, {gate.name}); };
  Shape per_channel(x.shape.size() - axis, 1);
  per_channel[0] = x.shape[axis];
  switch (between(0, 17)) {
    case 0:
    case 1:
    case 2:
      return apply("Relu", x);
    case 3:
    case 4:
    case 5:
      return gated(apply("Sigmoid", x));
    case 6:
      return clip(x, one_in(2) ? 6 : 0.75F);
    case 7:
      return apply("HardSwish", x);
    case 8:
      return by("Div", gated(clip(by("Add", x, 3), 6)), 6);
    case 9:
      return apply("LeakyRelu", x, {}, {{"alpha", 0.1F}});
    case 10:
      return apply("PRelu", x, {uniform(per_channel, -0.5F, 0.5F)});
    case 11:
    case 12:
      return by("Mul", gated(by("Add", apply("Erf", by("Div", x, std::sqrt(2.0F))), 1)), 0.5F);
    case 13:
      return gated(apply("Tanh", apply("Softplus", x)));
    case 14:
      return apply(one_in(2) ? "Tanh" : "Sigmoid", x);
    default:
      return x;
  }
}

}  // namespace framewell::test
