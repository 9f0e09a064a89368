#include <algorithm>

#include "core/shape.hpp"
#include "graph/passes/calculation.hpp"
#include "graph/passes/curves.hpp"
#include "graph/passes/dataflow.hpp"
#include "graph/passes/fusion.hpp"
#include "graph/passes/passes.hpp"

namespace framewell::graph {
namespace {

Expr on_floats(Op op, const std::vector<Expr>& args) {
  return combine(op, DataType::float32, args);
}

bool same_formula(Expr a, const Expr& b) {
  const int root = a.root();
  return a.add(b) == root;
}

/// For rows that are a softmax of their first reduction's expression: whether NaN becomes zero.
std::optional<bool> softmax_zeroes_nan(const Rows& rows) {
  const auto& stages = rows.reductions;
  if (stages.size() != 2 || stages[0].op != Op::maximum || stages[1].op != Op::add) return {};
  const Expr shifted = on_floats(Op::subtract, {stages[0].expr, statistic(0, DataType::float32)});
  const Expr powers = on_floats(Op::exp, {shifted});
  if (!same_formula(stages[1].expr, powers)) return {};
  const Expr share = on_floats(Op::divide, {powers, statistic(1, DataType::float32)});
  if (same_formula(rows.result, share)) return false;

  const Expr is_number = combine(Op::equal, DataType::boolean, {share, share});
  const Expr is_nan =
      combine(Op::equal, DataType::boolean, {is_number, literal(0, DataType::boolean)});
  const Expr guarded = on_floats(Op::select, {is_nan, literal(0, DataType::float32), share});
  return same_formula(rows.result, guarded) ? std::optional(true) : std::nullopt;
}

View flipped(const View& matrices) { return transposed(matrices, {0, 1, 3, 2}); }

/// Three steps as one, with their stacks of matrices split along two axes in one of the ways.
class Candidate {
 public:
  Candidate(const Program& program, const Dataflow& flow, std::array<std::size_t, 3> steps,
            std::int64_t outer)
      : program_(program), flow_(flow), replaced_(steps.begin(), steps.end()), outer_(outer) {
    possible_ = match(flow[steps[0]], flow[steps[1]], flow[steps[2]]);
  }

  /// How many copies it saves, or -1 where the steps are not attention.
  int worth() const { return possible_ ? saved_ : -1; }

  void apply(Dataflow& flow) {
    Step step{flow[replaced_[1]].name, output_, std::move(work_)};
    for (const std::size_t index : replaced_) {
      if (index != replaced_.back()) flow.erase(index);
    }
    flow.replace(replaced_.back(), std::move(step));
  }

 private:
  View split(View stack) const {
    stack.shape[0] /= outer_;
    stack.strides.insert(stack.strides.begin(), stack.strides[0] * stack.shape[0]);
    stack.shape.insert(stack.shape.begin(), outer_);
    return stack;
  }

  /// Goes back through the copies that were made for cuBLAS, and through scales if it may.
  View source_of(View view, bool may_scale) {
    while (true) {
      const Dataflow::Steps& writers = flow_.writers(view.buffer);
      const Map* map = writers.size() == 1 ? flow_.find<Map>(*writers.begin()) : nullptr;
      const auto scaled = map != nullptr ? scaled_term(map->expr) : std::nullopt;
      if (!scaled || scaled->first->op != Op::load || (scaled->second != 1 && !may_scale))
        return view;
      const Step& copy = flow_[*writers.begin()];
      const std::optional<View> source = translated(view, copy.output, scaled->first->view);
      if (!source || program_.buffer(*source).type != DataType::float16) return view;
      if (view.strides[3] == 1 && source->strides[3] > 1) return view;
      view = *source;
      scale_ *= scaled->second;
      ++saved_;
    }
  }

  void write_through_copy(const View& written) {
    const std::optional<std::size_t> reader = flow_.only_reader(replaced_.back());
    const Map* map = reader ? flow_.find<Map>(*reader) : nullptr;
    const View* read = map != nullptr ? map->expr.plain_view() : nullptr;
    const auto moved = read != nullptr && footprint(*read) == footprint(written)
                           ? translated(written, *read, flow_[*reader].output)
                           : std::nullopt;
    output_ = moved.value_or(written);
    if (!moved) return;
    replaced_.push_back(*reader);
    ++saved_;
  }

  bool match(const Step& first, const Step& softmax, const Step& second) {
    const auto& scoring = std::get<MatMul>(first.work);
    const auto& mixing = std::get<MatMul>(second.work);
    View products = split(first.output);
    View query = split(scoring.left);
    View key = flipped(split(scoring.right));
    const std::optional<Calculation> spelled = Calculation::of(softmax);
    const auto along_keys = [&] {
      auto rows = spelled ? spelled->in_shape_of(products) : std::nullopt;
      return rows && rows->rows.kept == sliced(products, 3, 0, 1).shape ? rows : std::nullopt;
    };
    std::optional<Calculation> rows = along_keys();
    if (!rows) {
      products = flipped(products);
      std::swap(query, key);
      rows = along_keys();
    }
    const std::optional<bool> zeroes = rows ? softmax_zeroes_nan(rows->rows) : std::nullopt;
    if (!zeroes) return false;

    const bool on_left = same_elements(split(mixing.left), rows->output);
    if (!on_left && !same_elements(flipped(split(mixing.right)), rows->output)) return false;
    const View value = on_left ? split(mixing.right) : flipped(split(mixing.left));
    if (std::max(query.shape[3], value.shape[3]) > Attention::widest_head) return false;
    if (value.buffer == softmax.output.buffer) return false;

    work_ = {source_of(query, true), source_of(key, true), source_of(value, false), {}, *zeroes};
    const Expr scaled =
        on_floats(Op::multiply, {accumulator(), literal(scale_, DataType::float32)});
    rows->replace_load(products, scale_ == 1 ? accumulator() : scaled);
    work_.scores = rows->rows.reductions[0].expr;
    write_through_copy(on_left ? split(second.output) : flipped(split(second.output)));
    return true;
  }

  const Program& program_;
  const Dataflow& flow_;
  std::vector<std::size_t> replaced_;
  std::int64_t outer_;
  bool possible_ = false;
  int saved_ = 0;
  double scale_ = 1;
  Attention work_;
  View output_;
};

bool is_bare_float16_product(const Program& program, const Dataflow& flow, std::size_t index) {
  const MatMul* product = flow.find<MatMul>(index);
  return product != nullptr && !product->bias && !product->residual &&
         product->curve == MatMul::Curve::none &&
         program.buffer(product->left).type == DataType::float16;
}

}  // namespace

void fuse_attention(Program& program) {
  Dataflow flow(program);
  for (std::size_t first = 0; first < flow.size(); ++first) {
    if (!is_bare_float16_product(program, flow, first)) continue;
    const std::optional<std::size_t> softmax = flow.only_reader(first);
    if (!softmax || flow.find<Rows>(*softmax) == nullptr) continue;
    const std::optional<std::size_t> second = flow.only_reader(*softmax);
    if (!second || !is_bare_float16_product(program, flow, *second)) continue;
    const std::int64_t count = flow[first].output.shape[0];
    if (flow[*second].output.shape[0] != count) continue;

    // The products have lost which of their matrices are heads, and which images or windows.
    std::optional<Candidate> best;
    for (std::int64_t factor = 1; factor * factor <= count; ++factor) {
      if (count % factor != 0) continue;
      for (const std::int64_t outer : {factor, count / factor}) {
        Candidate next(program, flow, {first, *softmax, *second}, outer);
        if (next.worth() > (best ? best->worth() : -1)) best.emplace(std::move(next));
      }
    }
    if (best) best->apply(flow);
  }
  flow.finish();
  drop_unread_steps(program);
}

}  // namespace framewell::graph
