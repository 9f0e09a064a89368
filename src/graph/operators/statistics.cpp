/// Operators that are a formula around the plain reductions.
#include <algorithm>
#include <cfloat>

#include "graph/operators/reduction.hpp"
#include "graph/operators/registry.hpp"
#include "graph/operators/remap.hpp"

namespace framewell::graph {
namespace {

/// With the node's own axes.
Symbol reduced_as_asked(const Call& call, const std::string& op, const Value& x, bool keeps_axes) {
  Attributes attributes = call.node.attributes;
  if (keeps_axes) attributes["keepdims"] = std::int64_t{1};
  return {call.builder,
          call.run(op, call.has(1) ? Values{x, call.input(1)} : Values{x}, attributes)};
}

Symbol summed(const Call& call, const Value& x) {
  return reduced_as_asked(call, "ReduceSum", x, false);
}

Symbol log_sum_exp(const Call& call) {
  const Symbol x =
      call[0].as(is_float(call.input(0).type) ? call.input(0).type : DataType::float64);
  const Symbol peak = reduced_as_asked(call, "ReduceMax", x, true).clamp(-FLT_MAX, FLT_MAX).kept();
  const Symbol logarithm = summed(call, (x - peak).apply(Op::exp)).apply(Op::log);
  return (logarithm + peak.reshape(logarithm->shape)).as(call.input(0).type);
}

/// Keeps the axis.
Symbol place_of_extreme(const Call& call, const Value& value, int axis, Op extreme) {
  const Symbol x = Symbol(call.builder, value).kept();
  const Symbol best = x.reduce(extreme, {axis});
  const bool last = call.node.integer("select_last_index", 0) != 0;
  const std::int64_t side = x->shape[axis];
  return (extreme == Op::maximum ? x < best : x > best)
      .choose(last ? 0 : side - 1, places(call.builder, side, axis, x->rank()))
      .reduce(last ? Op::maximum : Op::minimum, {axis});
}

Symbol arg_extreme(const Call& call) {
  const int axis = axis_of(call.node.integer("axis", 0), call.input(0).rank());
  const Symbol place =
      place_of_extreme(call, call[0], axis, call.node.op == "ArgMax" ? Op::maximum : Op::minimum);
  Shape shape = place->shape;
  if (call.node.integer("keepdims", 1) == 0) shape.erase(shape.begin() + axis);
  return place.reshape(shape).as(DataType::int64);
}

Symbol hardmax(const Call& call) {
  const bool flattens = call.opset < 13;
  const int axis = axis_of(call.node.integer("axis", flattens ? 1 : -1), call.input(0).rank());
  const Value x =
      flattens ? call.run("Flatten", {call[0]}, {{"axis", std::int64_t{axis}}}) : call.input(0);
  const int along = flattens ? 1 : axis;
  return equal(places(call.builder, x.shape[along], along, x.rank()),
               place_of_extreme(call, x, along, Op::maximum))
      .as(x.type)
      .reshape(call.input(0).shape);
}

/// Each pass joins 8 partial results, so a side of n takes log8(n) kernels.
Symbol running(const Call& call) {
  const Shape given = call.integers(1, "axis");
  require(given.size() == 1, "it names {} axes", given.size());
  const int axis = axis_of(given[0], call.input(0).rank());
  if (element_count(call.input(0).shape) == 0) return call[0];
  const Op op = call.node.op == "CumSum" ? Op::add : Op::multiply;
  const double neutral = op == Op::add ? 0 : 1;
  const std::int64_t way = call.node.integer("reverse", 0) != 0 ? -1 : 1;
  const std::int64_t side = call.input(0).shape[axis];

  Symbol total = call[0];
  if (call.node.integer("exclusive", 0) != 0) {
    total = shifted(call.builder, total.kept(), axis, way, neutral);
  }
  for (std::int64_t gap = 1; gap < side; gap *= 8) {
    const Symbol partial = total = total.kept();
    for (std::int64_t by = gap; by < std::min(8 * gap, side); by += gap) {
      total = total.apply(op, shifted(call.builder, partial, axis, way * by, neutral));
    }
  }
  return total;
}

Symbol mean_square(const Call& call, const Symbol& x, const std::vector<int>& axes) {
  return {call.builder, mean(call, x * x, axes)};
}

Symbol with_epsilon(const Call& call, const Symbol& variance) {
  return (variance + call.node.get("epsilon", 1e-5F)).apply(Op::sqrt);
}

Symbol group_norm(const Call& call) {
  Builder& builder = call.builder;
  const Shape& in = call.floats(0).shape;
  const std::int64_t groups = bounded(call.node.integer("num_groups", 0), 1, "group count");
  require(in.size() >= 2 && in[1] % groups == 0, "{} is not in {} groups", to_string(in), groups);
  const Symbol x = call[0].kept();
  const Symbol grouped =
      x.reshape({in[0], groups, in[1] / groups, element_count({in.begin() + 2, in.end()})});
  const Symbol centre = Symbol(builder, mean(call, grouped, {2, 3})).kept();
  const Symbol deviation = with_epsilon(call, mean_square(call, grouped - centre, {2, 3}));

  // Before opset 21, the scale and the bias have a value for each group.
  const auto per_group = [&](std::size_t index) {
    return call[index].reshape({groups, call.opset < 21 ? 1 : in[1] / groups, 1});
  };
  const auto per_channel = [&](const Value& value) {
    Shape shape(in.size(), 1);
    shape[0] = value.rank() == 4 ? in[0] : 1;
    shape[1] = in[1];
    const Value spread = call.run("Expand", {value, builder.integers({in[1] / groups, 1})});
    return Symbol(builder, spread).reshape(shape);
  };
  return (x - per_channel(centre)) * per_channel(per_group(1) / deviation) +
         per_channel(per_group(2));
}

Symbol rms_norm(const Call& call) {
  const int rank = call.floats(0).rank();
  const std::vector<int> axes = axes_from(axis_of(call.node.integer("axis", -1), rank), rank);
  const Symbol x = call[0].kept();
  return x / with_epsilon(call, mean_square(call, x, axes)) * call[1];
}

Symbol lp_norm(const Call& call) {
  const int axis = axis_of(call.node.integer("axis", -1), call.floats(0).rank());
  const std::int64_t order = call.node.integer("p", 2);
  require(order == 1 || order == 2, "its order is {}", order);
  const Symbol x = call[0].kept();
  const Symbol length = order == 1 ? x.apply(Op::abs).reduce(Op::add, {axis})
                                   : (x * x).reduce(Op::add, {axis}).apply(Op::sqrt).kept();
  return equal(length, 0).choose(0, x / length);
}

Symbol mean_variance_norm(const Call& call) {
  const auto axes = axes_of(call.node.get("axes", Shape{0, 2, 3}), call.floats(0).rank());
  const Symbol centred = call[0] - Symbol(call.builder, mean(call, call[0], axes));
  return centred / (mean_square(call, centred, axes).apply(Op::sqrt) + 1e-9);
}

Symbol local_response_norm(const Call& call) {
  require(call.floats(0).rank() > 2, "its input {} has no spatial axis",
          to_string(call.input(0).shape));
  const std::int64_t size = bounded(call.node.integer("size", 0), 1, "size");
  if (size > 255) fail(ErrorCode::unsupported, "its size is over 255");
  const Symbol x = call[0].kept();
  Symbol squares = x * x;
  for (std::int64_t by = -(size / 2); by <= (size - 1) / 2; ++by) {
    if (by == 0) continue;
    const Symbol neighbour = shifted(call.builder, x, 1, by, 0);
    squares = squares + neighbour * neighbour;
  }
  const Symbol level =
      call.node.get("bias", 1.0F) + squares * (call.node.get("alpha", 1e-4F) / size);
  return x * level.apply(Op::power, -call.node.get("beta", 0.75F));
}

}  // namespace

Operators statistic_operators() {
  return with_role(Role::other,
                   {{"ArgMax", arg_extreme},
                    {"ArgMin", arg_extreme},
                    {"CumProd", running},
                    {"CumSum", running},
                    {"GroupNormalization", group_norm},
                    {"Hardmax", hardmax},
                    {"LRN", local_response_norm},
                    {"LpNormalization", lp_norm},
                    {"MeanVarianceNormalization", mean_variance_norm},
                    {"RMSNormalization", rms_norm},
                    {"ReduceL1", [](const Call& c) { return summed(c, c[0].apply(Op::abs)); }},
                    {"ReduceLogSum", [](const Call& c) { return summed(c, c[0]).apply(Op::log); }},
                    {"ReduceLogSumExp", log_sum_exp},
                    {"ReduceSumSquare", [](const Call& c) { return summed(c, c[0] * c[0]); }}});
}

}  // namespace framewell::graph
