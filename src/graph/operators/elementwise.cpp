#include <numbers>

#include "graph/onnx_types.hpp"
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

Value cast(const Call& call) {
  const std::int64_t code = call.node.integer("to", 0);
  const std::optional<DataType> type = type_from_onnx(code);
  if (!type) fail(ErrorCode::unsupported, "it casts to ONNX's type {}", code);
  return call.builder.cast(call.input(0), *type);
}

using Formula = std::function<Value(const Call&)>;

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
      {"Add", binary(Op::add)},
      {"And", binary(Op::minimum)},
      {"Cast", cast},
      {"CastLike", [](const Call& c) { return c.builder.cast(c.input(0), c.input(1).type); }},
      {"Ceil", unary(Op::ceil)},
      {"Clip", clip},
      {"Cos", unary(Op::cos)},
      {"Div", binary(Op::divide)},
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
      {"LeakyRelu",
       [](const Call& c) {
         return leaky(c, Builder::scalar(c.node.get("alpha", 0.01F), c.input(0).type));
       }},
      {"Less", binary(Op::less)},
      {"LessOrEqual", binary(Op::less_or_equal)},
      {"Log", unary(Op::log)},
      {"Max", variadic(Op::maximum)},
      {"Min", variadic(Op::minimum)},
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
      {"Sigmoid", unary(Op::sigmoid)},
      {"Sin", unary(Op::sin)},
      {"Softplus", unary(Op::softplus)},
      {"Sqrt", unary(Op::sqrt)},
      {"Sub", binary(Op::subtract)},
      {"Sum", variadic(Op::add)},
      {"Tanh", unary(Op::tanh)},
      {"Where",
       [](const Call& c) {
         return c.apply(Op::select, {c.input(0), c.input(1), c.input(2)});
       }},
  };
  Operators operators;
  for (const auto& entry : formulas) {
    const Formula& formula = entry.second;
    operators[entry.first] = {Role::elementwise, [formula](Call& c) { return Values{formula(c)}; }};
  }
  return operators;
}

}  // namespace framewell::graph
