#include "graph/operators/product.hpp"

#include <algorithm>

#include "graph/operators/attention.hpp"
#include "graph/operators/registry.hpp"

namespace framewell::graph {
namespace {

bool suits_blas(const View& view, const Buffer& buffer) {
  const Shape& sides = view.shape;
  const Shape& strides = view.strides;
  const auto runs_along = [&](int inner, int outer) {
    return (sides[inner] == 1 || strides[inner] == 1) &&
           (sides[outer] == 1 || strides[outer] >= sides[inner]);
  };
  const bool evenly_spaced = sides[0] == 1 || strides[0] * sides[0] == buffer.item_stride();
  return (runs_along(2, 1) || runs_along(1, 2)) && evenly_spaced;
}

/// The value, broadcast to `shape`, as a stack of matrices that cuBLAS can read.
View as_matrices(Builder& builder, Value value, const Shape& shape, const Shape& stack) {
  value.use = {.tensor_cores = true};
  View view = broadcast(builder.stored(value), shape);
  if (builder.is_constant(value)) view = builder.narrowed(view);
  const std::optional<View> in_place = reshaped(view, stack);
  const Buffer& buffer = builder.program().buffer(view);
  if (in_place && buffer.type == builder.narrow_type() && suits_blas(*in_place, buffer)) {
    return *in_place;
  }

  // The copy keeps whichever matrix axis is innermost, so that it is not a transposition too.
  const int last = view.rank() - 1;
  AxisOrder order = row_major(view.rank());
  if (stack[1] == shape[last - 1] && view.strides[last - 1] == 1 && view.strides[last] != 1) {
    std::swap(order[last - 1], order[last]);
  }
  const View copy = builder.allocate(builder.narrow_type(), shape, order);
  builder.store(copy, Builder::value_of(view, value.type));
  return reshaped(copy, stack).value();
}

}  // namespace

Value multiply(Builder& builder, const Value& left, const Value& right) {
  const std::int64_t rows = left.shape.end()[-2];
  const std::int64_t depth = left.shape.back();
  const std::int64_t columns = right.shape.back();
  require(right.shape.end()[-2] == depth, "it cannot multiply {} by {}", to_string(left.shape),
          to_string(right.shape));
  if (depth == 0) fail(ErrorCode::unsupported, "it multiplies empty matrices");
  const Shape lead = broadcast_shape({left.shape.begin(), left.shape.end() - 2},
                                     {right.shape.begin(), right.shape.end() - 2});
  const auto with_lead = [&](std::int64_t height, std::int64_t width) {
    Shape shape = lead;
    shape.insert(shape.end(), {height, width});
    return shape;
  };

  // Against one matrix of weights, all the left side's matrices are one tall one.
  const bool tall = builder.is_constant(right) && element_count(right.shape) == depth * columns;
  const std::int64_t count = tall ? 1 : element_count(lead);
  const std::int64_t height = tall ? element_count(lead) * rows : rows;
  const MatMul work{as_matrices(builder, left, with_lead(rows, depth), {count, height, depth}),
                    as_matrices(builder, right, tall ? right.shape : with_lead(depth, columns),
                                {count, depth, columns})};
  const View output =
      builder.allocate(builder.narrow_type(), {count, height, columns}, row_major(3));
  builder.emit(output, work);
  return builder.reshape(Builder::value_of(output, left.type), with_lead(rows, columns));
}

namespace {

Values matmul(Call& call) {
  Builder& builder = call.builder;
  const Value& left = call.floats(0);
  const Value& right = call.floats(1);
  require(left.rank() > 0 && right.rank() > 0, "it multiplies a scalar");
  const Value product =
      multiply(builder, left.rank() == 1 ? builder.reshape(left, {1, left.shape[0]}) : left,
               right.rank() == 1 ? builder.reshape(right, {right.shape[0], 1}) : right);
  Shape shape = product.shape;
  if (left.rank() == 1) shape.erase(shape.end() - 2);
  if (right.rank() == 1) shape.pop_back();
  return {builder.reshape(product, shape)};
}

Values gemm(Call& call) {
  const auto operand = [&](std::size_t index, const std::string& flag) {
    const Value& x = call.floats(index);
    require(x.rank() == 2, "its input {} is not a matrix", to_string(x.shape));
    if (call.node.integer(flag, 0) == 0) return x;
    return Builder::value_of(transposed(call.builder.stored(x), {1, 0}), x.type);
  };
  const auto scaled = [&](const Value& x, const std::string& factor) {
    const float by = call.node.get(factor, 1.0F);
    return by == 1 ? x : call.apply(Op::multiply, x, by);
  };
  const Value left = operand(0, "transA");
  const Value product = scaled(multiply(call.builder, left, operand(1, "transB")), "alpha");
  if (!call.has(2)) return {product};
  const Value sum = call.apply(Op::add, {product, scaled(call.input(2), "beta")});
  require(sum.shape == product.shape, "its bias {} does not fit its product {}",
          to_string(call.input(2).shape), to_string(product.shape));
  return {sum};
}

}  // namespace

Operators product_operators() {
  // Not Role::product, which would narrow a mask.
  return {{"Attention", {Role::other, attention, screen_attention}},
          {"Gemm", {Role::product, gemm}},
          {"MatMul", {Role::product, matmul}}};
}

}  // namespace framewell::graph
