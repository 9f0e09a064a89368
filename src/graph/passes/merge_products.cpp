#include <algorithm>

#include "core/shape.hpp"
#include "graph/passes/calculation.hpp"
#include "graph/passes/dataflow.hpp"
#include "graph/passes/fusion.hpp"
#include "graph/passes/weights.hpp"

namespace framewell::graph {
namespace {

/// cuBLAS's quick kernels need rows of whole vectors.
constexpr std::int64_t vector = 8;

/// Whether a product's output could as well be some columns of a wider one.
bool may_merge(const Program& program, const Dataflow& flow, std::size_t index) {
  const MatMul* product = flow.find<MatMul>(index);
  if (product == nullptr || !has_weights(program, *product) || product->residual) return false;
  const View& output = flow[index].output;
  if (!flow.owns_output(index)) return false;
  const View spaced{0, 0, output.shape, {0, output.shape[2] + 1, 1}};
  for (const std::size_t reader : flow.readers(output.buffer)) {
    if (!Calculation::of(flow[reader]) && flow.find<Attention>(reader) == nullptr) return false;
    for (const View& view : reads_of(flow[reader])) {
      if (view.buffer == output.buffer && !translated(view, output, spaced)) return false;
    }
  }
  return true;
}

void merge(Program& program, Dataflow& flow, const std::vector<std::size_t>& siblings) {
  Step whole = flow[siblings[0]];
  auto& product = std::get<MatMul>(whole.work);
  std::int64_t columns = 0;
  for (const std::size_t index : siblings) columns += round_up(flow[index].output.shape[2], vector);
  const Shape shape{1, whole.output.shape[1], columns};
  Buffer buffer = program.buffer(whole.output);
  buffer.elements = element_count(shape);
  if (!buffer.within_limit()) return;
  whole.output = {static_cast<int>(program.buffers.size()), 0, shape, dense_strides(shape)};
  program.buffers.push_back(buffer);

  const Shape sides{1, product.right.shape[1], columns};
  const AxisOrder order = weight_order(product.right);
  const Shape strides = strides_for(sides, order);
  std::vector<float> weights(element_count(sides));
  std::vector<float> bias(columns);
  bool biased = false;
  std::int64_t first = 0;
  for (const std::size_t index : siblings) {
    const Step step = flow[index];
    const auto& part = std::get<MatMul>(step.work);
    const View source = transposed(part.right, order);
    const std::vector<float> values = constant_values(program, source);
    for (std::int64_t line = 0; line < source.shape[1]; ++line) {
      std::copy_n(&values[line * source.shape[2]], source.shape[2],
                  &weights[first * strides[2] + line * strides[order[1]]]);
    }
    if (part.bias) {
      biased = true;
      const std::vector<float> shift = constant_values(program, sliced(*part.bias, 1, 0, 1));
      std::copy(shift.begin(), shift.end(), &bias[first]);
    }
    const View place = sliced(whole.output, 2, first, step.output.shape[2]);
    const Dataflow::Steps readers = flow.readers(step.output.buffer);
    for (const std::size_t reader : readers) {
      Step moved = flow[reader];
      for_each_read(
          moved, [&](View& view) { view = translated(view, step.output, place).value_or(view); });
      flow.replace(reader, std::move(moved));
    }
    if (index != siblings[0]) flow.erase(index);
    first += round_up(step.output.shape[2], vector);
  }
  product.right =
      add_constant(program, program.buffer(product.right).type, weights, sides, strides);
  if (biased) product.bias = add_constant(program, buffer.type, bias, shape, {0, 0, 1});
  flow.replace(siblings[0], std::move(whole));
}

}  // namespace

void merge_products(Program& program) {
  Dataflow flow(program);
  for (std::size_t index = 0; index < flow.size(); ++index) {
    if (!may_merge(program, flow, index)) continue;
    const MatMul& first = *flow.find<MatMul>(index);
    std::vector<std::size_t> siblings{index};
    for (const std::size_t other : flow.next_readers(first.left.buffer, index)) {
      if (!may_merge(program, flow, other)) continue;
      const MatMul& next = *flow.find<MatMul>(other);
      if (same_elements(next.left, first.left) && next.curve == first.curve &&
          program.buffer(flow[other].output).type == program.buffer(flow[index].output).type) {
        siblings.push_back(other);
      }
    }
    const std::int64_t columns = flow[index].output.shape[2];
    if (siblings.size() > 1 || (columns % vector != 0 && columns > 4 * vector))
      merge(program, flow, siblings);
  }
  flow.finish();
}

}  // namespace framewell::graph
