#include "graph/operators/attention.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/elements.hpp"
#include "graph/operators/product.hpp"
#include "graph/operators/reduction.hpp"
#include "graph/operators/symbol.hpp"

namespace framewell::graph {
namespace {

Value with_axes_swapped(Builder& builder, Value x, const AxisOrder& axes) {
  x.use.tensor_cores = true;
  return Builder::value_of(transposed(builder.stored(x), axes), x.type);
}

/// As [batch, heads, tokens, size].
Value by_head(const Call& call, std::size_t index, const std::string& attribute) {
  Value x = call.floats(index);
  if (x.rank() == 4) return x;
  const std::int64_t heads = call.node.integer(attribute, 0);
  require(x.rank() == 3 && heads > 0 && x.shape[2] % heads == 0,
          "its input {} does not split into {} heads", to_string(x.shape), heads);
  x.use.tensor_cores = true;
  x = call.builder.reshape(x, {x.shape[0], x.shape[1], heads, x.shape[2] / heads});
  return with_axes_swapped(call.builder, x, {0, 2, 1, 3});
}

/// Several heads of queries may share each head of keys or values.
Value for_each_query_head(Builder& builder, const Value& x, std::int64_t heads) {
  const Shape& shape = x.shape;
  if (shape[1] == heads) return x;
  require(shape[1] > 0 && heads % shape[1] == 0, "its {} heads cannot share {}", heads, shape[1]);
  View view = builder.stored(x);
  view.shape.insert(view.shape.begin() + 2, heads / shape[1]);
  view.strides.insert(view.strides.begin() + 2, 0);
  return builder.reshape(Builder::value_of(view, x.type), {shape[0], heads, shape[2], shape[3]});
}

Value counting(Builder& builder, const Shape& shape) {
  Shape numbers(checked_bytes(DataType::int64, shape) / size_of(DataType::int64));
  std::iota(numbers.begin(), numbers.end(), 0);
  return builder.constant(tensor_of(DataType::int32, shape, numbers));
}

Value masked(const Call& call, Value scores) {
  const Shape shape = scores.shape;
  const Value never = Builder::scalar(-std::numeric_limits<double>::infinity(), scores.type);
  if (call.has(3)) {
    const Value& mask = call.input(3);
    if (mask.rank() > 0 && mask.shape.back() < shape[3]) {
      fail(ErrorCode::unsupported, "its mask is shorter than its keys");
    }
    scores = mask.type == DataType::boolean ? call.apply(Op::select, {mask, scores, never})
                                            : call.apply(Op::add, {scores, mask});
    require(scores.shape == shape, "its mask {} does not fit its scores {}", to_string(mask.shape),
            to_string(shape));
  }
  const std::int64_t behind = call.node.integer("left_window_size", -1);
  const std::int64_t ahead =
      call.node.integer("is_causal", 0) != 0 ? 0 : call.node.integer("right_window_size", -1);
  // Hides a key that lies further than `reach` from its query, on one side.
  const auto limit = [&](std::int64_t reach, const Shape& first, const Shape& second) {
    if (reach < 0 || reach >= std::max(shape[2], shape[3])) return;
    const Value last =
        call.apply(Op::add, counting(call.builder, second), static_cast<double>(reach));
    const Value seen = call.apply(Op::less_or_equal, {counting(call.builder, first), last});
    scores = call.apply(Op::select, {seen, scores, never});
  };
  limit(ahead, {shape[3]}, {shape[2], 1});
  limit(behind, {shape[2], 1}, {shape[3]});
  return scores;
}

}  // namespace

void screen_attention(const Node& node) {
  for (std::size_t index = 4; index < node.inputs.size(); ++index) {
    if (!node.inputs[index].empty())
      fail(ErrorCode::unsupported, "it has a cache of keys and values");
  }
}

Values attention(Call& call) {
  screen_attention(call.node);
  Builder& builder = call.builder;
  const Value query = by_head(call, 0, "q_num_heads");
  const Value key = for_each_query_head(builder, by_head(call, 1, "kv_num_heads"), query.shape[1]);
  const Value value =
      for_each_query_head(builder, by_head(call, 2, "kv_num_heads"), query.shape[1]);

  const float scale = call.node.get("scale", 1 / std::sqrt(static_cast<float>(query.shape[3])));
  // Scaled first, so that products which are stored as float16 stay small.
  Value scores = multiply(builder, call.apply(Op::multiply, query, scale),
                          with_axes_swapped(builder, key, {0, 1, 3, 2}));
  if (const float cap = call.node.get("softcap", 0.0F); cap > 0) {
    scores =
        call.apply(Op::multiply, call.apply(Op::tanh, {call.apply(Op::divide, scores, cap)}), cap);
  }
  const Symbol shares(builder, softmax(call, masked(call, scores), {3}));
  // A query that may see no key gives zeros.
  const Value mixed = multiply(builder, equal(equal(shares, shares), 0).choose(0, shares), value);
  if (call.input(0).rank() == 4) return {mixed};
  const Shape& shape = mixed.shape;
  return {builder.reshape(with_axes_swapped(builder, mixed, {0, 2, 1, 3}),
                          {shape[0], shape[2], shape[1] * shape[3]})};
}

}  // namespace framewell::graph
