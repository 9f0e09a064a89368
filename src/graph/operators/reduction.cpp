#include "graph/operators/reduction.hpp"

#include <algorithm>

#include "graph/operators/registry.hpp"

namespace framewell::graph {
namespace {

using Reduction = std::function<Value(const Call&, const Value&, const std::vector<int>&)>;

Reduction by(Op op) {
  return [op](const Call& call, const Value& x, const std::vector<int>& axes) {
    return call.builder.reduce(op, x, axes);
  };
}

Value length(const Call& call, const Value& x, const std::vector<int>& axes) {
  return call.apply(Op::sqrt,
                    {call.builder.reduce(Op::add, call.apply(Op::multiply, {x, x}), axes)});
}

Operator over_listed_axes(const Reduction& reduction) {
  return {Role::other, [reduction](Call& call) {
            const Value& x = call.input(0);
            std::vector<int> axes =
                axes_of(call.integers_or_attribute(1, "axes").value_or(Shape{}), x.rank());
            if (axes.empty() && call.node.integer("noop_with_empty_axes", 0) == 0) {
              axes = row_major(x.rank());
            }
            Value result = reduction(call, x, axes);
            if (call.node.integer("keepdims", 1) != 0) return Values{result};
            Shape shape;
            for (int axis = 0; axis < x.rank(); ++axis) {
              if (std::count(axes.begin(), axes.end(), axis) == 0) shape.push_back(x.shape[axis]);
            }
            result.use.tensor_cores = call.uses[0].tensor_cores;
            return Values{call.builder.reshape(result, shape)};
          }};
}

Operator over_space(const Reduction& reduction) {
  return {Role::other, [reduction](Call& call) {
            return Values{reduction(call, call.input(0), axes_from(2, call.input(0).rank()))};
          }};
}

Values softmax(Call& call) {
  const Value& x = call.floats(0);
  const bool flattens = call.opset < 13;
  const int axis = axis_of(call.node.integer("axis", flattens ? 1 : -1), x.rank());
  const std::vector<int> axes = flattens ? axes_from(axis, x.rank()) : std::vector{axis};
  const Value shifted = call.apply(Op::subtract, {x, call.builder.reduce(Op::maximum, x, axes)});
  const Value powers = call.apply(Op::exp, {shifted});
  const Value total = call.builder.reduce(Op::add, powers, axes);
  if (call.node.op == "Softmax") return {call.apply(Op::divide, {powers, total})};
  return {call.apply(Op::subtract, {shifted, call.apply(Op::log, {total})})};
}

}  // namespace

std::vector<int> axes_from(int first, int rank) {
  std::vector<int> axes;
  for (int axis = first; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

Value mean(const Call& call, const Value& x, const std::vector<int>& axes) {
  const Value sum = call.builder.reduce(Op::add, x, axes);
  std::int64_t count = 1;
  for (const int axis : axes) count *= x.shape[axis];
  return call.apply(Op::divide, sum, static_cast<double>(count));
}

Operators reduction_operators() {
  return {{"GlobalAveragePool", over_space(mean)},
          {"GlobalMaxPool", over_space(by(Op::maximum))},
          {"LogSoftmax", {Role::other, softmax}},
          {"ReduceL2", over_listed_axes(length)},
          {"ReduceMax", over_listed_axes(by(Op::maximum))},
          {"ReduceMean", over_listed_axes(mean)},
          {"ReduceMin", over_listed_axes(by(Op::minimum))},
          {"ReduceProd", over_listed_axes(by(Op::multiply))},
          {"ReduceSum", over_listed_axes(by(Op::add))},
          {"Softmax", {Role::other, softmax}}};
}

}  // namespace framewell::graph
