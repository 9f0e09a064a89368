#include <algorithm>
#include <cmath>
#include <valarray>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "graph/passes/calculation.hpp"
#include "graph/passes/curves.hpp"
#include "graph/passes/dataflow.hpp"
#include "graph/passes/fusion.hpp"

namespace framewell::graph {
namespace {

using Numbers = std::valarray<float>;

constexpr float largest_half = 65504;
/// Scales and shifts up to this cost a product's float16 result little of its range or precision.
constexpr float mild = 32;

/// For each column: scale * product + shift + residual.
struct Affine {
  Numbers scale;
  Numbers shift;
  std::optional<View> residual;

  bool is_constant() const { return !residual && std::abs(scale).max() == 0; }
};

std::vector<float> constant_values(const Program& program, const View& view) {
  const Tensor& whole = program.buffer(view).constant;
  const std::byte* data = whole.bytes().data() + view.offset * size_of(whole.type());
  return elements_of<float>(Tensor({whole.type(), view.shape, data, view.strides, {}}));
}

Numbers first_row(const Program& program, const View& view) {
  const std::vector<float> values = constant_values(program, sliced(view, 1, 0, 1));
  return {values.data(), values.size()};
}

View add_constant(Program& program, DataType type, const std::vector<float>& values, Shape shape,
                  Shape strides) {
  const std::int64_t count = std::ssize(values);
  program.buffers.push_back(
      {Storage::constant, type, count, tensor_of(DataType::float32, {count}, values)});
  return {static_cast<int>(program.buffers.size()) - 1, 0, std::move(shape), std::move(strides)};
}

bool within(const Numbers& numbers, float limit) {
  return std::all_of(std::begin(numbers), std::end(numbers),
                     [&](float number) { return std::abs(number) <= limit; });
}

bool fills_buffer(const Program& program, const View& view) {
  return program.buffer(view).in_arena() &&
         program.buffer(view).elements == element_count(view.shape) &&
         same_elements(view, {view.buffer, 0, view.shape, dense_strides(view.shape)});
}

bool has_weights(const Program& program, const MatMul& product) {
  return program.buffer(product.right).storage == Storage::constant && product.right.shape[0] == 1;
}

std::optional<Affine> affine_leaf(const Program& program, const Step& step, const Term& term) {
  const Numbers zeros(0.0F, step.output.shape[2]);
  if (term.op == Op::literal) return Affine{zeros, zeros + static_cast<float>(term.number)};
  if (term.op != Op::load) return {};
  if (term.view.buffer == step.output.buffer) {
    const std::optional<View>& bias = std::get<MatMul>(step.work).bias;
    return Affine{zeros + 1.0F, bias ? first_row(program, *bias) : zeros};
  }
  if (fills_buffer(program, term.view)) return Affine{zeros, zeros, term.view};
  const bool per_column = program.buffer(term.view).storage == Storage::constant &&
                          footprint(sliced(term.view, 2, 0, 1)) == 1;
  return per_column ? std::optional(Affine{zeros, first_row(program, term.view)}) : std::nullopt;
}

std::optional<Affine> affine_result(Op op, const Affine& a, const Affine& b) {
  if (op == Op::add && !(a.residual && b.residual)) {
    return Affine{a.scale + b.scale, a.shift + b.shift, a.residual ? a.residual : b.residual};
  }
  if (op == Op::subtract && !b.residual) {
    return Affine{a.scale - b.scale, a.shift - b.shift, a.residual};
  }
  if (a.residual || b.residual) return {};
  if (op == Op::multiply && a.is_constant()) return Affine{b.scale * a.shift, b.shift * a.shift};
  if (op == Op::multiply && b.is_constant()) return Affine{a.scale * b.shift, a.shift * b.shift};
  if (op == Op::divide && b.is_constant()) return Affine{a.scale / b.shift, a.shift / b.shift};
  return {};
}

/// An expression of a product's output as a curve of an affine function, if it is one.
std::optional<std::pair<Affine, MatMul::Curve>> epilogue_of(const Program& program,
                                                            const Step& step, const Expr& expr) {
  std::vector<std::optional<Affine>> all;
  for (const Term& term : expr.terms) {
    std::optional<Affine> affine;
    if (term.type != DataType::float32) return {};
    if (term.args.empty()) affine = affine_leaf(program, step, term);
    if (term.args.size() == 2) {
      const std::optional<Affine>& first = all[term.args[0]];
      const std::optional<Affine>& second = all[term.args[1]];
      if (first && second) affine = affine_result(term.op, *first, *second);
    }
    if (affine && !(within(affine->scale, largest_half) && within(affine->shift, largest_half))) {
      affine.reset();
    }
    const auto curve = affine ? curve_of(expr, static_cast<int>(all.size())) : std::nullopt;
    if (curve) return std::pair{*affine, *curve};
    all.push_back(std::move(affine));
  }
  return {};
}

bool may_narrow(const Buffer& buffer) {
  return buffer.type == DataType::float16 ||
         (buffer.storage == Storage::activation && !buffer.precise);
}

/// A transformer's residual stream starts as a map, which is float32 only for want of a reason not
/// to be. That a norm reads it sets it apart from sums of coordinates and the like.
bool starts_a_stream(const Dataflow& flow, int buffer) {
  bool normalised = false;
  for (const std::size_t writer : flow.writers(buffer)) {
    if (flow.find<Map>(writer) == nullptr) return false;
  }
  for (const std::size_t reader : flow.readers(buffer)) {
    const auto work = Calculation::of(flow[reader]);
    if (!work) return false;
    normalised |= !work->rows.reductions.empty();
  }
  return normalised;
}

/// The one type that the output and the residual can both have.
std::optional<DataType> sum_type(const Program& program, const Dataflow& flow, DataType operands,
                                 const View& output, const Affine& affine) {
  const Buffer& target = program.buffer(output);
  const Buffer& residual = program.buffer(affine.residual.value_or(output));
  const bool tame =
      target.type == DataType::float16 ||
      (may_narrow(target) && within(affine.scale, mild) && within(affine.shift, mild));
  const bool narrow_residual =
      !affine.residual || residual.type == DataType::float16 ||
      (may_narrow(residual) && starts_a_stream(flow, affine.residual->buffer));
  if (operands == DataType::float16 && tame && narrow_residual) return DataType::float16;
  const bool wide = target.type == DataType::float32 && residual.type == DataType::float32;
  return wide ? std::optional(DataType::float32) : std::nullopt;
}

/// The weights' own order in memory, so that copying them is not a transposition too.
AxisOrder weight_order(const View& weights) {
  return weights.strides[2] == 1 ? AxisOrder{0, 1, 2} : AxisOrder{0, 2, 1};
}

/// Nothing where float16 could no longer hold them.
std::optional<View> scaled_weights(Program& program, const View& weights, const Numbers& scale) {
  if (within(scale - 1.0F, 0)) return weights;
  const AxisOrder order = weight_order(weights);
  std::vector<float> values = constant_values(program, transposed(weights, order));
  const Shape strides = strides_for(weights.shape, order);
  for (std::int64_t k = 0; k < weights.shape[1]; ++k) {
    for (std::int64_t column = 0; column < weights.shape[2]; ++column) {
      float& value = values[k * strides[1] + column * strides[2]];
      value *= scale[column];
      if (std::abs(value) > largest_half) return {};
    }
  }
  return add_constant(program, program.buffer(weights).type, values, weights.shape, strides);
}

void absorb_reader(Program& program, Dataflow& flow, std::size_t index, std::size_t reader) {
  Step step = flow[index];
  auto& product = std::get<MatMul>(step.work);
  std::optional<Calculation> map = Calculation::of(flow[reader]);
  if (map) map = map->in_shape_of(step.output);
  if (!map || !fills_buffer(program, map->output)) return;
  const auto epilogue = epilogue_of(program, step, map->rows.result);
  if (!epilogue) return;
  const auto& [affine, curve] = *epilogue;
  const DataType operands = program.buffer(product.left).type;
  // cuBLAS has GELU only by tanh, whose distance from erf's is below float16's rounding alone.
  const auto type = sum_type(program, flow, operands, map->output, affine);
  if (!type || (curve == MatMul::Curve::gelu && type != DataType::float16)) return;
  const std::optional<View> weights = scaled_weights(program, product.right, affine.scale);
  if (!weights) return;

  step.output = {map->output.buffer, 0, step.output.shape, dense_strides(step.output.shape)};
  program.buffers[step.output.buffer].type = *type;
  product = {product.left, *weights, {}, {}, curve};
  if (!within(affine.shift, 0)) {
    product.bias = add_constant(program, *type, {std::begin(affine.shift), std::end(affine.shift)},
                                step.output.shape, {0, 0, 1});
  }
  if (affine.residual) {
    product.residual = {affine.residual->buffer, 0, step.output.shape, step.output.strides};
    program.buffers[affine.residual->buffer].type = *type;
  }
  step.nodes.insert(flow[reader].nodes.begin(), flow[reader].nodes.end());
  flow.erase(index);
  flow.replace(reader, std::move(step));
}

/// Whether a product's output could as well be some columns of a wider one.
bool may_merge(const Program& program, const Dataflow& flow, std::size_t index) {
  const MatMul* product = flow.find<MatMul>(index);
  if (product == nullptr || !has_weights(program, *product) || product->residual) return false;
  const View& output = flow[index].output;
  if (!flow.owns_output(index) || output.shape[2] % 8 != 0) return false;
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
  for (const std::size_t index : siblings) columns += flow[index].output.shape[2];
  const Shape shape{1, whole.output.shape[1], columns};
  Buffer buffer = program.buffer(whole.output);
  buffer.elements = element_count(shape);
  whole.output = {static_cast<int>(program.buffers.size()), 0, shape, dense_strides(shape)};
  program.buffers.push_back(buffer);

  const Shape sides{1, product.right.shape[1], columns};
  const AxisOrder order = weight_order(product.right);
  const Shape strides = strides_for(sides, order);
  std::vector<float> weights(element_count(sides));
  std::vector<float> bias(columns);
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
      const Numbers shift = first_row(program, *part.bias);
      std::copy(std::begin(shift), std::end(shift), &bias[first]);
    }
    const View place = sliced(whole.output, 2, first, step.output.shape[2]);
    for (const std::size_t reader : flow.readers(step.output.buffer)) {
      Step moved = flow[reader];
      for_each_read(
          moved, [&](View& view) { view = translated(view, step.output, place).value_or(view); });
      flow.replace(reader, std::move(moved));
    }
    whole.nodes.insert(step.nodes.begin(), step.nodes.end());
    if (index != siblings[0]) flow.erase(index);
    first += step.output.shape[2];
  }
  product.right =
      add_constant(program, program.buffer(product.right).type, weights, sides, strides);
  product.bias = add_constant(program, buffer.type, bias, shape, {0, 0, 1});
  flow.replace(siblings[0], std::move(whole));
}

}  // namespace

void fuse_products(Program& program) {
  Dataflow flow(program);
  for (std::size_t index = 0; index < flow.size(); ++index) {
    const MatMul* product = flow.find<MatMul>(index);
    if (product == nullptr || !has_weights(program, *product)) continue;
    if (product->residual || product->curve != MatMul::Curve::none) continue;
    const std::optional<std::size_t> reader = flow.only_reader(index);
    if (reader && flow.find<Map>(*reader) != nullptr) absorb_reader(program, flow, index, *reader);
  }
  flow.finish();
}

void merge_products(Program& program) {
  Dataflow flow(program);
  for (std::size_t index = 0; index < flow.size(); ++index) {
    if (!may_merge(program, flow, index)) continue;
    const MatMul& first = *flow.find<MatMul>(index);
    std::vector<std::size_t> siblings{index};
    for (const std::size_t other : flow.readers(first.left.buffer)) {
      if (other <= index || !may_merge(program, flow, other)) continue;
      const MatMul& next = *flow.find<MatMul>(other);
      if (same_elements(next.left, first.left) && next.curve == first.curve &&
          program.buffer(flow[other].output).type == program.buffer(flow[index].output).type) {
        siblings.push_back(other);
      }
    }
    if (siblings.size() > 1) merge(program, flow, siblings);
  }
  flow.finish();
}

}  // namespace framewell::graph
