#include "graph/operators/reduction.hpp"
#include "graph/operators/registry.hpp"

namespace framewell::graph {
namespace {

Value per_channel(const Call& call, std::size_t index) {
  const Value& x = call.floats(0);
  require(x.rank() >= 2, "its input {} has no channels", to_string(x.shape));
  Shape shape(x.rank() - 1, 1);
  shape[0] = x.shape[1];
  return call.builder.reshape(call.floats(index), shape);
}

Value deviation(const Call& call, const Value& variance) {
  return call.apply(Op::sqrt, {call.apply(Op::add, variance, call.node.get("epsilon", 1e-5F))});
}

Value standardized(const Call& call, const std::vector<int>& axes) {
  const Value x = Builder::value_of(call.builder.stored(call.floats(0)), call.input(0).type);
  const Value centred = call.apply(Op::subtract, {x, mean(call, x, axes)});
  const Value variance = mean(call, call.apply(Op::multiply, {centred, centred}), axes);
  return call.apply(Op::divide, {centred, deviation(call, variance)});
}

/// As one scale and one shift, which a convolution before it can absorb.
Values batch_norm(Call& call) {
  if (call.node.integer("training_mode", 0) != 0) {
    fail(ErrorCode::unsupported, "it is in training mode");
  }
  const Value scale =
      call.apply(Op::divide, {per_channel(call, 1), deviation(call, per_channel(call, 4))});
  const Value shift =
      call.apply(Op::subtract,
                 {per_channel(call, 2), call.apply(Op::multiply, {per_channel(call, 3), scale})});
  return {call.apply(Op::add, {call.apply(Op::multiply, {call.input(0), scale}), shift})};
}

Values instance_norm(Call& call) {
  const Value x = standardized(call, axes_from(2, call.input(0).rank()));
  return {call.apply(Op::add,
                     {call.apply(Op::multiply, {x, per_channel(call, 1)}), per_channel(call, 2)})};
}

Values layer_norm(Call& call) {
  const int rank = call.input(0).rank();
  const Value x = standardized(call, axes_from(axis_of(call.node.integer("axis", -1), rank), rank));
  const Value scaled = call.apply(Op::multiply, {x, call.input(1)});
  return {call.has(2) ? call.apply(Op::add, {scaled, call.input(2)}) : scaled};
}

}  // namespace

Operators normalization_operators() {
  return {{"BatchNormalization", {Role::elementwise, batch_norm}},
          {"InstanceNormalization", {Role::other, instance_norm}},
          {"LayerNormalization", {Role::other, layer_norm}}};
}

}  // namespace framewell::graph
