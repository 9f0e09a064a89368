#include <cmath>
#include <numbers>

#include "graph/operators/registry.hpp"

namespace framewell::graph {
namespace {

Value clamp(const Call& call, const Value& x, double low, double high) {
  return call.apply(Op::minimum, call.apply(Op::maximum, x, low), high);
}

Value hard_sigmoid(const Call& call, double slope, double shift) {
  return clamp(call, call.apply(Op::add, call.apply(Op::multiply, call.input(0), slope), shift), 0,
               1);
}

Value leaky(const Call& call, const Value& slope) {
  const Value& x = call.input(0);
  return call.apply(Op::select,
                    {call.apply(Op::less, x, 0), call.apply(Op::multiply, {x, slope}), x});
}

Value clip(const Call& call) {
  Value x = call.input(0);
  if (const auto* low = call.node.find<float>("min")) x = call.apply(Op::maximum, x, *low);
  if (call.has(1)) x = call.apply(Op::maximum, {x, call.input(1)});
  if (const auto* high = call.node.find<float>("max")) x = call.apply(Op::minimum, x, *high);
  if (call.has(2)) x = call.apply(Op::minimum, {x, call.input(2)});
  return x;
}

Value gelu(const Call& call) {
  const Value& x = call.input(0);
  Value curve;
  if (call.node.get<std::string>("approximate", "none") == "tanh") {
    const Value cubic = call.apply(Op::multiply, call.apply(Op::power, x, 3), 0.044715);
    const double scale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    curve =
        call.apply(Op::tanh, {call.apply(Op::multiply, call.apply(Op::add, {x, cubic}), scale)});
  } else {
    curve = call.apply(Op::erf, {call.apply(Op::multiply, x, 1 / std::numbers::sqrt2)});
  }
  return call.apply(Op::multiply,
                    {call.apply(Op::multiply, x, 0.5), call.apply(Op::add, curve, 1)});
}

Value modulo(const Call& call) {
  const Value& divisor = call.input(1);
  Value rest = call.apply(Op::remainder, {call.input(0), divisor});
  if (call.node.integer("fmod", 0) != 0) return rest;
  const auto negative = [&](const Value& x) { return call.apply(Op::less, x, 0); };
  const Value settled = call.apply(
      Op::maximum,
      {call.apply(Op::equal, rest, 0), call.apply(Op::equal, {negative(rest), negative(divisor)})});
  return call.apply(Op::select, {settled, rest, call.apply(Op::add, {rest, divisor})});
}

Value power(const Call& call) {
  const Value& base = call.input(0);
  const DataType type = is_float(base.type) ? base.type : DataType::float64;
  Builder& builder = call.builder;
  return builder.cast(
      call.apply(Op::power, {builder.cast(base, type), builder.cast(call.input(1), type)}),
      base.type);
}

/// The negative side of ELU.
Symbol saturating(const Symbol& x, double alpha, double stretch = 1) {
  return (x > 0).choose(x, alpha * (x / stretch).apply(Op::expm1));
}

Symbol swish(const Call& call) {
  return call[0] * (call[0] * call.node.get("alpha", 1.0F)).apply(Op::sigmoid);
}

Value shrink(const Call& call) {
  const Symbol x = call[0].as(DataType::float64);
  const double edge = call.node.get("lambd", 0.5F);
  const double bias = call.node.get("bias", 0.0F);
  return (x < -edge).choose(x + bias, (x > edge).choose(x - bias, 0)).as(call.input(0).type);
}

Value is_infinite(const Call& call) {
  // A NaN equals nothing.
  const auto sought = [&](const std::string& attribute, double infinity) {
    return equal(call[0], call.node.integer(attribute, 1) != 0 ? infinity : NAN);
  };
  return sought("detect_positive", INFINITY)
      .apply(Op::maximum, sought("detect_negative", -INFINITY));
}

Formula unary(Op op) {
  return [op](const Call& call) { return call.apply(op, {call.input(0)}); };
}

Formula binary(Op op, std::size_t first = 0) {
  return [=](const Call& call) {
    return call.apply(op, {call.input(first), call.input(1 - first)});
  };
}

Formula variadic(Op op) {
  return [op](const Call& call) {
    Value result = call.input(0);
    for (std::size_t i = 1; i < call.inputs.size(); ++i) {
      result = call.apply(op, {result, call.input(i)});
    }
    return result;
  };
}

}  // namespace

Operators elementwise_operators() {
  const std::map<std::string, Formula> formulas{
      {"Abs", unary(Op::abs)},
      {"Acos", unary(Op::acos)},
      {"Acosh", unary(Op::acosh)},
      {"Add", binary(Op::add)},
      {"And", binary(Op::minimum)},
      {"Asin", unary(Op::asin)},
      {"Asinh", unary(Op::asinh)},
      {"Atan", unary(Op::atan)},
      {"Atanh", unary(Op::atanh)},
      {"Ceil", unary(Op::ceil)},
      {"Celu",
       [](const Call& c) {
         const float alpha = c.node.get("alpha", 1.0F);
         return saturating(c[0], alpha, alpha);
       }},
      {"Clip", clip},
      {"Cos", unary(Op::cos)},
      {"Cosh", unary(Op::cosh)},
      {"Div", binary(Op::divide)},
      {"Elu", [](const Call& c) { return saturating(c[0], c.node.get("alpha", 1.0F)); }},
      {"Equal", binary(Op::equal)},
      {"Erf", unary(Op::erf)},
      {"Exp", unary(Op::exp)},
      {"Floor", unary(Op::floor)},
      {"Gelu", gelu},
      {"Greater", binary(Op::less, 1)},
      {"GreaterOrEqual", binary(Op::less_or_equal, 1)},
      {"HardSigmoid",
       [](const Call& c) {
         return hard_sigmoid(c, c.node.get("alpha", 0.2F), c.node.get("beta", 0.5F));
       }},
      {"HardSwish",
       [](const Call& c) {
         return c.apply(Op::multiply, {c.input(0), hard_sigmoid(c, 1.0 / 6, 0.5)});
       }},
      {"IsInf", is_infinite},
      {"IsNaN", [](const Call& c) { return equal(equal(c[0], c[0]), 0); }},
      {"LeakyRelu",
       [](const Call& c) {
         return leaky(c, Builder::scalar(c.node.get("alpha", 0.01F), c.input(0).type));
       }},
      {"Less", binary(Op::less)},
      {"LessOrEqual", binary(Op::less_or_equal)},
      {"Log", unary(Op::log)},
      {"Max", variadic(Op::maximum)},
      {"Mean",
       [](const Call& c) { return c.apply(Op::divide, variadic(Op::add)(c), c.inputs.size()); }},
      {"Min", variadic(Op::minimum)},
      {"Mish", [](const Call& c) { return c[0] * c[0].apply(Op::softplus).apply(Op::tanh); }},
      {"Mod", modulo},
      {"Mul", binary(Op::multiply)},
      {"Neg", unary(Op::negate)},
      {"Not", [](const Call& c) { return c.apply(Op::equal, c.input(0), 0); }},
      {"Or", binary(Op::maximum)},
      {"PRelu", [](const Call& c) { return leaky(c, c.input(1)); }},
      {"Pow", power},
      {"Reciprocal",
       [](const Call& c) {
         return c.apply(Op::divide, {Builder::scalar(1, c.input(0).type), c.input(0)});
       }},
      {"Relu", [](const Call& c) { return c.apply(Op::maximum, c.input(0), 0); }},
      {"Round", unary(Op::round)},
      {"Selu",
       [](const Call& c) {
         return c.node.get("gamma", 1.05070102F) *
                saturating(c[0], c.node.get("alpha", 1.67326319F));
       }},
      {"Shrink", shrink},
      {"Sigmoid", unary(Op::sigmoid)},
      {"Sign", [](const Call& c) { return (c[0] > 0).choose(1, (c[0] < 0).choose(-1, c[0])); }},
      {"Sin", unary(Op::sin)},
      {"Sinh", unary(Op::sinh)},
      {"Softplus", unary(Op::softplus)},
      {"Softsign", [](const Call& c) { return c[0] / (1 + c[0].apply(Op::abs)); }},
      {"Sqrt", unary(Op::sqrt)},
      {"Sub", binary(Op::subtract)},
      {"Sum", variadic(Op::add)},
      {"Swish", swish},
      {"Tan", unary(Op::tan)},
      {"Tanh", unary(Op::tanh)},
      {"ThresholdedRelu",
       [](const Call& c) { return (c[0] > c.node.get("alpha", 1.0F)).choose(c[0], 0); }},
      {"Where",
       [](const Call& c) {
         return c.apply(Op::select, {c.input(0), c.input(1), c.input(2)});
       }},
      {"Xor", [](const Call& c) { return equal(equal(c[0], c[1]), 0); }},
  };
  return with_role(Role::elementwise, formulas);
}

}  // namespace framewell::graph
