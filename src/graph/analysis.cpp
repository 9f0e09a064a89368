#include "graph/analysis.hpp"

#include <algorithm>
#include <set>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "graph/lower.hpp"
#include "graph/operators/registry.hpp"
#include "graph/passes/passes.hpp"

namespace framewell::graph {
namespace {

bool same_contents(const Tensor& a, const Tensor& b) {
  if (a.type() != b.type() || a.shape() != b.shape()) return false;
  if (a.view().data == b.view().data && a.view().strides == b.view().strides) return true;
  return is_float(a.type()) ? elements_of<double>(a) == elements_of<double>(b)
                            : elements_of<std::int64_t>(a) == elements_of<std::int64_t>(b);
}

/// Whether the program for some rows is, step for step, the program for one row run on as many
/// items.
class Comparison {
 public:
  Comparison(const Program& one, const Program& all, std::int64_t rows)
      : one_(one), all_(all), rows_(rows) {}

  bool holds() const {
    const auto steps_match = [&](const Step& a, const Step& b) { return matches(a, b); };
    const auto outputs_match = [&](const View& a, const View& b) {
      return a.rank() > 0 && a.shape[0] == 1 && repeats(a, b, 0);
    };
    return std::equal(one_.entries.begin(), one_.entries.end(), all_.entries.begin(),
                      all_.entries.end(), steps_match) &&
           std::equal(one_.steps.begin(), one_.steps.end(), all_.steps.begin(), all_.steps.end(),
                      steps_match) &&
           std::equal(one_.outputs.begin(), one_.outputs.end(), all_.outputs.begin(),
                      all_.outputs.end(), outputs_match);
  }

 private:
  /// Whether `b` is `a`, followed along `axis` by the same elements of the other items.
  bool repeats(const View& a, const View& b, int axis) const {
    if (a.rank() != b.rank() || b.shape[axis] != rows_ * a.shape[axis]) return false;
    const Buffer& buffer = one_.buffer(a);
    if (buffer.storage == Storage::constant) {
      return b.strides[axis] == 0 && same_constant(a, sliced(b, axis, 0, a.shape[axis]));
    }
    return same_elements(a, sliced(b, axis, 0, a.shape[axis])) &&
           all_.buffer(b).elements == rows_ * buffer.elements &&
           b.strides[axis] * a.shape[axis] == buffer.elements;
  }

  bool same_constant(const View& a, View b) const {
    const bool same = one_.buffer(a).storage == Storage::constant &&
                      all_.buffer(b).storage == Storage::constant &&
                      same_contents(one_.buffer(a).constant, all_.buffer(b).constant);
    b.buffer = a.buffer;
    return same && same_elements(a, b);
  }

  static bool same_formula(const Expr& a, const Expr& b) {
    return std::equal(a.terms.begin(), a.terms.end(), b.terms.begin(), b.terms.end(),
                      [](const Term& x, Term y) {
                        y.view = x.view;
                        return x == y;
                      });
  }

  bool matches(const Step& a, const Step& b) const {
    if (a.work.index() != b.work.index() || a.output.rank() != b.output.rank()) return false;
    const Shape& shape = a.output.shape;
    const auto axis = static_cast<int>(
        std::mismatch(shape.begin(), shape.end(), b.output.shape.begin()).first - shape.begin());
    if (axis == a.output.rank() || !repeats(a.output, b.output, axis)) return false;
    if (expr_of(a) != nullptr && !same_formula(*expr_of(a), *expr_of(b))) return false;

    if (const auto* product = std::get_if<MatMul>(&a.work)) {
      const auto& other = std::get<MatMul>(b.work);
      return axis < 2 && repeats(product->left, other.left, axis) &&
             (axis == 0 ? repeats(product->right, other.right, axis)
                        : same_constant(product->right, other.right));
    }
    if (const auto* conv = std::get_if<Conv>(&a.work)) {
      const auto& other = std::get<Conv>(b.work);
      if (axis != 0 || !same_contents(conv->weights, other.weights)) return false;
    }
    if (const auto* top = std::get_if<TopK>(&a.work); top && top->axis == axis) return false;
    if (std::holds_alternative<Pool>(a.work) && axis != 0) return false;
    const std::vector<View> reads = reads_of(a);
    const std::vector<View> other_reads = reads_of(b);
    return std::equal(reads.begin(), reads.end(), other_reads.begin(), other_reads.end(),
                      [&](const View& x, const View& y) { return repeats(x, y, axis); });
  }

  const Program& one_;
  const Program& all_;
  std::int64_t rows_;
};

}  // namespace

std::vector<std::string> unsupported_operators(const Graph& graph) {
  std::set<std::string> missing;
  for (const Node& node : graph.nodes) {
    if (find_operator(node.op) == nullptr) missing.insert(node.op);
  }
  return {missing.begin(), missing.end()};
}

std::vector<Shape> output_shapes(const Graph& graph, const std::vector<Shape>& inputs) {
  std::vector<Shape> shapes;
  for (const View& output : lower(graph, inputs, Precision::float16).outputs) {
    shapes.push_back(output.shape);
  }
  return shapes;
}

bool rows_are_independent(const Graph& graph, const std::vector<Shape>& row) {
  const auto lowered = [&](std::int64_t rows) {
    std::vector<Shape> shapes = row;
    for (Shape& shape : shapes) shape.at(0) = rows;
    Program program = lower_at_any_size(graph, shapes, Precision::float16);
    drop_unread_steps(program);
    return program;
  };
  const auto is_one_row = [](const Shape& shape) { return !shape.empty() && shape[0] == 1; };
  if (!std::all_of(row.begin(), row.end(), is_one_row)) return false;
  try {
    // Very many rows too, since a slice such as x[:100] passes a few through untouched.
    constexpr std::int64_t many = 1'000'003;
    const Program one = lowered(1);
    return Comparison(one, lowered(2), 2).holds() && Comparison(one, lowered(many), many).holds();
  } catch (const Error&) {
    return false;  // What cannot be lowered is not proven; compiling it reports the cause.
  }
}

}  // namespace framewell::graph
