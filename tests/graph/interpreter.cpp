#include "graph/interpreter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/elements.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "graph/evaluate.hpp"
#include "graph/filter.hpp"
#include "graph/memory_plan.hpp"
#include "graph/top_k.hpp"

namespace framewell::test {
namespace {

using namespace graph;

class Interpreter {
 public:
  Interpreter(Program program, int items)
      : program_(std::move(program)),
        plan_(plan_memory(program_, items)),
        arena_(plan_.bytes + 1, std::byte{0xFF}) {}

  void enter(std::size_t input, const Tensor& tensor, std::int64_t item) {
    external_ = const_cast<void*>(tensor.view().data);
    run(program_.entries[input], item);
  }

  void run(Step step, std::int64_t item) {
    item_ = item;
    const HostMemory memory = [this](int buffer) { return array(buffer); };
    if (const auto* map = std::get_if<Map>(&step.work)) return evaluate(*map, step.output, memory);
    if (const auto* reduce = std::get_if<Reduce>(&step.work)) {
      return evaluate(*reduce, step.output, memory);
    }
    const Shape& shape = step.output.shape;
    if (const auto* top = std::get_if<TopK>(&step.work)) {
      const Tensor places =
          top_places(read(top->input, item), top->axis, shape[top->axis], top->largest);
      const View view{scratch(places), 0, shape, dense_strides(shape)};
      return evaluate(Map{load(view, DataType::int64)}, step.output, memory);
    }
    if (const auto* rows = std::get_if<Rows>(&step.work))
      return run_rows(*rows, step.output, memory);
    Expr expr = load({sums_buffer, 0, shape, dense_strides(shape)}, DataType::float32);
    sums_.clear();
    if (const auto* pool = std::get_if<Pool>(&step.work)) run_pool(*pool, shape);
    if (const auto* product = std::get_if<MatMul>(&step.work)) {
      for (const std::optional<View>& addend : {product->bias, product->residual}) {
        if (addend && program_.buffer(*addend).type != program_.buffer(step.output).type) {
          fail(ErrorCode::internal, "cuBLAS adds only what has the output's type");
        }
      }
      run_product(*product, shape);
    }
    if (const auto* attention = std::get_if<Attention>(&step.work))
      run_attention(*attention, memory);
    if (const auto* conv = std::get_if<Conv>(&step.work)) {
      pack_filter(program_, step, row_major(4));
      run_convolution(*conv, shape);
      const auto& terms = conv->epilogue.terms;
      const auto sum =
          std::find(terms.begin(), terms.end(), accumulator().result()) - terms.begin();
      expr = substitute(conv->epilogue, static_cast<int>(sum), expr);
    }
    evaluate(Map{expr}, step.output, memory);
  }

  Tensor read(const View& view, std::int64_t item) {
    item_ = item;
    const HostArray from = array(view.buffer);
    const auto* data = static_cast<const std::byte*>(from.data) + view.offset * size_of(from.type);
    const Tensor strided({from.type, view.shape, data, view.strides, {}});
    return Tensor::make(from.type, view.shape,
                        [&](auto bytes) { copy_dense(strided, bytes.data()); });
  }

 private:
  static constexpr int sums_buffer = -2;

  /// A buffer outside the arena.
  int scratch(const Tensor& tensor) {
    program_.buffers.push_back(
        {Storage::constant, tensor.type(), element_count(tensor.shape()), tensor});
    return static_cast<int>(program_.buffers.size()) - 1;
  }

  HostArray array(int index) {
    if (index == sums_buffer) return {DataType::float32, sums_.data()};
    Buffer& buffer = program_.buffers[index];
    if (buffer.storage == Storage::external) return {buffer.type, external_};
    if (buffer.storage == Storage::constant) {
      if (buffer.type == DataType::float16 && buffer.constant.type() != buffer.type) {
        // As an upload does.
        buffer.constant =
            tensor_of(buffer.type, {buffer.elements}, elements_of<float>(buffer.constant));
      }
      return {buffer.constant.type(), const_cast<void*>(buffer.constant.view().data)};
    }
    return {buffer.type,
            &arena_.at(plan_.offsets[index] + item_ * buffer.elements * size_of(buffer.type))};
  }

  std::vector<float> values(const View& view) { return elements_of<float>(read(view, item_)); }

  /// Calls `output(n, channel, taps)`, where `taps(visit)` visits each tap's number, row and
  /// column.
  template <typename Output>
  void for_each_window(const Shape& shape, const Window& window, Output output) {
    for (std::int64_t plane = 0; plane < shape[0] * shape[1]; ++plane) {
      for (std::int64_t at = 0; at < shape[2] * shape[3]; ++at) {
        const std::int64_t top = at / shape[3] * window.stride[0] - window.before[0];
        const std::int64_t left = at % shape[3] * window.stride[1] - window.before[1];
        sums_.push_back(output(plane / shape[1], plane % shape[1], [&](auto visit) {
          for (std::int64_t y = 0; y < window.size[0]; ++y) {
            for (std::int64_t x = 0; x < window.size[1]; ++x) {
              visit(y * window.size[1] + x, top + y * window.dilation[0],
                    left + x * window.dilation[1]);
            }
          }
        }));
      }
    }
  }

  void run_pool(const Pool& pool, const Shape& shape) {
    const std::vector<float> input = values(pool.input);
    const Shape& in = pool.input.shape;
    for_each_window(shape, pool.window, [&](std::int64_t n, std::int64_t channel, auto taps) {
      float most = std::numeric_limits<float>::lowest();
      float sum = 0;
      float inside = 0;
      float padded = 0;
      taps([&](std::int64_t /*tap*/, std::int64_t y, std::int64_t x) {
        if (y < in[2] + pool.window.after[0] && x < in[3] + pool.window.after[1]) ++padded;
        if (y < 0 || y >= in[2] || x < 0 || x >= in[3]) return;
        const float value = input[((n * in[1] + channel) * in[2] + y) * in[3] + x];
        most = std::max(most, value);
        sum += value;
        ++inside;
      });
      if (pool.kind == Pool::Kind::maximum) return most;
      return sum / (pool.kind == Pool::Kind::mean ? inside : padded);
    });
  }

  void run_convolution(const Conv& conv, const Shape& shape) {
    const std::vector<float> input = values(conv.input);
    const std::vector<float> filter = values(conv.filter);
    const Shape& in = conv.input.shape;
    const std::int64_t depth = conv.filter.shape[1];
    const std::int64_t area = conv.window.size[0] * conv.window.size[1];
    for_each_window(shape, conv.window, [&](std::int64_t n, std::int64_t channel, auto taps) {
      const std::int64_t first = n * in[1] + channel / (shape[1] / conv.groups) * depth;
      float sum = 0;
      taps([&](std::int64_t tap, std::int64_t y, std::int64_t x) {
        if (y < 0 || y >= in[2] || x < 0 || x >= in[3]) return;
        for (std::int64_t c = 0; c < depth; ++c) {
          sum += input[((first + c) * in[2] + y) * in[3] + x] *
                 filter[(channel * depth + c) * area + tap];
        }
      });
      return sum;
    });
  }

  void run_product(const MatMul& product, const Shape& shape) {
    const std::vector<float> left = values(product.left);
    const std::vector<float> right = values(product.right);
    const std::int64_t depth = product.left.shape[2];
    sums_.assign(element_count(shape), 0);
    for (std::int64_t row = 0; row < shape[0] * shape[1]; ++row) {
      for (std::int64_t k = 0; k < depth; ++k) {
        for (std::int64_t column = 0; column < shape[2]; ++column) {
          sums_[row * shape[2] + column] +=
              left[row * depth + k] * right[(row / shape[1] * depth + k) * shape[2] + column];
        }
      }
    }
    for (const std::optional<View>& addend : {product.bias, product.residual}) {
      if (!addend) continue;
      std::transform(sums_.begin(), sums_.end(), values(*addend).begin(), sums_.begin(),
                     std::plus());
    }
    for (float& x : sums_) {
      if (product.curve == MatMul::Curve::relu) x = std::max(x, 0.0F);
      // By tanh, as on the GPU.
      if (product.curve == MatMul::Curve::gelu) {
        x *= 0.5F + 0.5F * std::tanh(0.79788456F * (x + 0.044715F * x * x * x));
      }
    }
  }

  View scratch_view(DataType type, const Shape& shape) {
    const Tensor room = Tensor::make(type, shape, [](std::span<std::byte> /*unused*/) {});
    return {scratch(room), 0, shape, dense_strides(shape)};
  }

  static Expr with_accumulators(Expr expr, const std::vector<View>& views, const Shape& shape) {
    for (Term& term : expr.terms) {
      if (term.op != Op::accumulator) continue;
      term = load(broadcast(views.at(term.integer), shape), term.type).result();
    }
    return expr;
  }

  void run_rows(const Rows& rows, const View& output, const HostMemory& memory) {
    std::vector<View> totals;
    for (const auto& [op, expr] : rows.reductions) {
      const Reduce reduce{op, rows.shape, with_accumulators(expr, totals, rows.shape)};
      evaluate(reduce, totals.emplace_back(scratch_view(expr.result().type, rows.kept)), memory);
    }
    evaluate(Map{with_accumulators(rows.result, totals, output.shape)}, output, memory);
  }

  void run_attention(const Attention& attention, const HostMemory& memory) {
    const auto stack_of = [&](const View& view, const std::vector<float>& elements) {
      const Shape shape{view.shape[0] * view.shape[1], view.shape[2], view.shape[3]};
      return View{scratch(tensor_of(DataType::float32, shape, elements)), 0, shape,
                  dense_strides(shape)};
    };
    const auto stacked = [&](const View& view) { return stack_of(view, values(view)); };
    Shape shape = attention.query.shape;
    const std::int64_t keys = shape[3] = attention.key.shape[2];
    const std::int64_t heads = shape[0] * shape[1];
    run_product({stacked(attention.query), transposed(stacked(attention.key), {0, 2, 1})},
                {heads, shape[2], keys});
    const View products{sums_buffer, 0, shape, dense_strides(shape)};
    evaluate(Map{with_accumulators(attention.scores, {products}, shape)}, products, memory);
    for (auto row = sums_.begin(); row != sums_.end(); row += keys) {
      const float peak = *std::max_element(row, row + keys);
      float total = 0;
      std::for_each(row, row + keys, [&](float& x) { total += x = std::exp(x - peak); });
      const bool zero = attention.nan_is_zero && std::isnan(total);
      std::for_each(row, row + keys, [&](float& x) { x = zero ? 0 : x / total; });
    }
    run_product({stack_of(products, sums_), stacked(attention.value)},
                {heads, shape[2], attention.value.shape[3]});
  }

  Program program_;
  MemoryPlan plan_;
  std::vector<std::byte> arena_;
  std::vector<float> sums_;
  void* external_ = nullptr;
  std::int64_t item_ = 0;
};

}  // namespace

std::vector<std::vector<Tensor>> interpret(const Program& program,
                                           const std::vector<std::vector<Tensor>>& items) {
  const int count = static_cast<int>(items.size());
  Interpreter interpreter(program, count);
  for (int item = 0; item < count; ++item) {
    for (std::size_t i = 0; i < items[item].size(); ++i) interpreter.enter(i, items[item][i], item);
  }
  for (const Step& step : program.steps) {
    for (int item = 0; item < count; ++item) interpreter.run(step, item);
  }
  std::vector<std::vector<Tensor>> outputs(count);
  for (int item = 0; item < count; ++item) {
    for (const View& view : program.outputs) outputs[item].push_back(interpreter.read(view, item));
  }
  return outputs;
}

}  // namespace framewell::test
