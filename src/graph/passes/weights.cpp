#include "graph/passes/weights.hpp"

#include "core/elements.hpp"

namespace framewell::graph {

std::vector<float> constant_values(const Program& program, const View& view) {
  const Tensor& whole = program.buffer(view).constant;
  const std::byte* data = whole.bytes().data() + view.offset * size_of(whole.type());
  return elements_of<float>(Tensor({whole.type(), view.shape, data, view.strides, {}}));
}

bool is_channel_constant(const Program& program, const Term& term) {
  return term.op == Op::load && term.type == DataType::float32 &&
         program.buffer(term.view).storage == Storage::constant &&
         footprint(sliced(term.view, 1, 0, 1)) == 1;
}

std::vector<float> channel_values(const Program& program, const View& view) {
  return constant_values(program, {view.buffer, view.offset, {view.shape[1]}, {view.strides[1]}});
}

View add_constant(Program& program, DataType type, const std::vector<float>& values, Shape shape,
                  Shape strides) {
  const std::int64_t count = std::ssize(values);
  program.buffers.push_back(
      {Storage::constant, type, count, tensor_of(DataType::float32, {count}, values)});
  return {static_cast<int>(program.buffers.size()) - 1, 0, std::move(shape), std::move(strides)};
}

bool has_weights(const Program& program, const MatMul& product) {
  return program.buffer(product.right).storage == Storage::constant && product.right.shape[0] == 1;
}

AxisOrder weight_order(const View& weights) {
  return weights.strides[2] == 1 ? AxisOrder{0, 1, 2} : AxisOrder{0, 2, 1};
}

}  // namespace framewell::graph
