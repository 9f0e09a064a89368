#include "cuda/ops/convolution.hpp"

#include <fmt/format.h>

#include "core/shape.hpp"
#include "graph/filter.hpp"

namespace framewell::cuda {
namespace {

using graph::Op;
using graph::Term;
using graph::View;

/// All items as one tensor. cuDNN infers the layout from strides, so sides of 1 get regular ones.
TensorLayout batched(const View& view, std::int64_t item_stride, int items) {
  const Shape& shape = view.shape;
  const std::int64_t image = item_stride / shape[0];
  const std::int64_t row = image / shape[2];
  return {{shape[0] * items, shape[1], shape[2], shape[3]}, {image, 1, row, row / shape[3]}};
}

class Matcher {
 public:
  Matcher(const graph::Program& program, const graph::Step& step, int items)
      : program_(program), items_(items), conv_(std::get<graph::Conv>(step.work)) {
    const Shape filter = graph::filter_shape(step);
    problem_ = {program.buffer(step.output).type, conv_.window, {}, {}};
    add_activation(step.output);
    add_activation(conv_.input);
    add(conv_.filter, {filter, graph::strides_for(filter, cudnn_filter_order())});
  }

  std::optional<Recipe> match(int candidates) {
    const graph::Expr& expr = conv_.epilogue;
    int current = 0;
    while (expr.terms[current].op != Op::accumulator) ++current;
    while (current != expr.root()) {
      const std::vector<int> users = users_of(expr, current);
      if (users.size() != 1) return std::nullopt;
      const Term& term = expr.terms[users[0]];
      if (!add_pointwise(term,
                         expr.terms[term.args[0] == current ? term.args.back() : term.args[0]])) {
        return std::nullopt;
      }
      current = users[0];
    }
    const auto build = [problem = problem_, candidates](Libraries& libraries) {
      return cudnn_plans(problem, candidates, libraries);
    };
    return Recipe{fmt::format("{} best of {}", key(), candidates), views_, build,
                  restore_cudnn_plan};
  }

 private:
  void add(const View& view, TensorLayout layout) {
    views_.push_back(view);
    problem_.operands.push_back(std::move(layout));
  }

  void add_activation(const View& view) {
    add(view, batched(view, program_.buffer(view).item_stride(), items_));
  }

  bool add_operand(Pointwise::Kind kind, const Term& other) {
    if (other.op != Op::load) return false;
    const View& view = other.view;
    const graph::Buffer& buffer = program_.buffer(view);
    const std::int64_t channels = view.shape[1];
    if (buffer.type != problem_.type) return false;
    if (suits_tensor_cores(view, buffer.item_stride())) {
      add_activation(view);
    } else if (!buffer.in_arena() && footprint(view) == channels && view.strides[1] == 1 &&
               view.offset == 0) {
      add(view, {{1, channels, 1, 1}, {channels, 1, channels, channels}});
    } else {
      return false;
    }
    problem_.epilogue.push_back({kind, static_cast<int>(views_.size()) - 1, {}});
    return true;
  }

  bool add_pointwise(const Term& term, const Term& other) {
    using Kind = Pointwise::Kind;
    std::vector<Pointwise>& chain = problem_.epilogue;
    const auto append = [&](Kind kind) { return chain.push_back({kind, -1, {}}), true; };
    switch (term.op) {
      case Op::add:
        return add_operand(Kind::add, other);
      case Op::multiply:
        return add_operand(Kind::multiply, other);
      case Op::sigmoid:
        return append(Kind::sigmoid);
      case Op::silu:
        return append(Kind::silu);
      case Op::tanh:
        return append(Kind::tanh);
      case Op::maximum:
        return other.op == Op::literal && other.number == 0 && append(Kind::relu);
      case Op::minimum:
        if (other.op != Op::literal || other.number <= 0 || chain.empty() ||
            chain.back().kind != Kind::relu || chain.back().limit) {
          return false;
        }
        chain.back().limit = static_cast<float>(other.number);
        return true;
      default:
        return false;
    }
  }

  std::string key() const {
    const graph::Window& window = problem_.window;
    std::string text = fmt::format("conv {} {} {} {} {}", to_string(problem_.type),
                                   fmt::join(window.stride, ","), fmt::join(window.dilation, ","),
                                   fmt::join(window.before, ","), fmt::join(window.after, ","));
    for (const TensorLayout& layout : problem_.operands) {
      text += to_string(layout.shape) + to_string(layout.strides);
    }
    for (const Pointwise& next : problem_.epilogue) {
      text += fmt::format(" {}:{}", static_cast<int>(next.kind), next.limit.value_or(0));
    }
    return text;
  }

  const graph::Program& program_;
  int items_;
  const graph::Conv& conv_;
  ConvProblem problem_;
  std::vector<View> views_;
};

}  // namespace

std::optional<Recipe> convolution_recipe(const graph::Program& program, const graph::Step& step,
                                         int items, int candidates) {
  if (std::get<graph::Conv>(step.work).groups != 1) return std::nullopt;
  return Matcher(program, step, items).match(candidates);
}

}  // namespace framewell::cuda
