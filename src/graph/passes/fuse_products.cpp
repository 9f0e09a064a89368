#include <algorithm>
#include <cmath>
#include <valarray>

#include "core/shape.hpp"
#include "graph/activation.hpp"
#include "graph/passes/calculation.hpp"
#include "graph/passes/curves.hpp"
#include "graph/passes/dataflow.hpp"
#include "graph/passes/fusion.hpp"
#include "graph/passes/weights.hpp"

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

Numbers first_row(const Program& program, const View& view) {
  const std::vector<float> values = constant_values(program, sliced(view, 1, 0, 1));
  return {values.data(), values.size()};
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
  // What underflows is negligible beside a float16 residual, as in a layer scale.
  const bool negligible = affine.residual && type == DataType::float16;
  if (operands == DataType::float16 && !negligible &&
      std::any_of(std::begin(affine.scale), std::end(affine.scale), is_tiny_scale)) {
    return;
  }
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
    Buffer& addend = program.buffers[affine.residual->buffer];
    addend.type = *type;
    addend.precise = *type == DataType::float32;  // Its own product may not narrow it later.
  }
  flow.erase(index);
  flow.replace(reader, std::move(step));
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

}  // namespace framewell::graph
