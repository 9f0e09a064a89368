#include "graph/operators/reduction.hpp"

#include <algorithm>
#include <utility>

#include "graph/operators/registry.hpp"
#include "graph/top_k.hpp"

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

Value below_largest(const Call& call, const Value& x, const std::vector<int>& axes) {
  return call.apply(Op::subtract, {x, call.builder.reduce(Op::maximum, x, axes)});
}

Values softmax_operator(Call& call) {
  const Value& x = call.floats(0);
  const bool flattens = call.opset < 13;
  const int axis = axis_of(call.node.integer("axis", flattens ? 1 : -1), x.rank());
  const std::vector<int> axes = flattens ? axes_from(axis, x.rank()) : std::vector{axis};
  if (call.node.op == "Softmax") return {softmax(call, x, axes)};
  const Value shifted = below_largest(call, x, axes);
  const Value total = call.builder.reduce(Op::add, call.apply(Op::exp, {shifted}), axes);
  return {call.apply(Op::subtract, {shifted, call.apply(Op::log, {total})})};
}

/// The step finds only the places, and the values are looked up by whatever reads them.
Values top_k(Call& call) {
  Builder& builder = call.builder;
  const Value& x = call.input(0);
  const int axis = axis_of(call.node.integer("axis", -1), x.rank());
  const Shape k = call.has(1) ? call.integers(1, "k") : Shape{call.node.integer("k", -1)};
  require(k.size() == 1, "its k is not one number");
  require(k[0] >= 0 && k[0] <= x.shape[axis], "it takes {} from a side of {}", k[0], x.shape[axis]);
  Shape shape = x.shape;
  shape[axis] = k[0];

  const TopK work{builder.stored(x), axis, call.node.integer("largest", 1) != 0};
  Value places;
  if (builder.is_constant(x)) {
    const Tensor known = builder.tensor(Builder::value_of(work.input, x.type), "input");
    places = builder.constant(top_places(known, axis, k[0], work.largest));
  } else {
    const View output = builder.allocate(DataType::int64, shape, row_major(x.rank()));
    builder.emit(output, work);
    places = Builder::value_of(output, DataType::int64);
  }
  View source = work.input;
  source.shape.push_back(std::exchange(source.shape[axis], k[0]));
  source.strides.push_back(std::exchange(source.strides[axis], 0));
  return {builder.lookup(source, x.type, {places}), places};
}

}  // namespace

Value softmax(const Call& call, const Value& x, const std::vector<int>& axes) {
  const Value powers = call.apply(Op::exp, {below_largest(call, x, axes)});
  return call.apply(Op::divide, {powers, call.builder.reduce(Op::add, powers, axes)});
}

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
          {"LogSoftmax", {Role::other, softmax_operator}},
          {"ReduceL2", over_listed_axes(length)},
          {"ReduceMax", over_listed_axes(by(Op::maximum))},
          {"ReduceMean", over_listed_axes(mean)},
          {"ReduceMin", over_listed_axes(by(Op::minimum))},
          {"ReduceProd", over_listed_axes(by(Op::multiply))},
          {"ReduceSum", over_listed_axes(by(Op::add))},
          {"Softmax", {Role::other, softmax_operator}},
          {"TopK", {Role::other, top_k}}};
}

}  // namespace framewell::graph
