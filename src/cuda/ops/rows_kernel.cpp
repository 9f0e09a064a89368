#include "cuda/ops/rows_kernel.hpp"

#include <algorithm>
#include <bit>

#include "core/shape.hpp"
#include "cuda/ops/formulas.hpp"
#include "graph/passes/calculation.hpp"

namespace framewell::cuda {
namespace {

using graph::Calculation;
using graph::Expr;
using graph::Op;
using graph::Term;
using graph::View;

constexpr std::string_view joining_source = R"cuda(
template <typename T, int count>
__device__ __forceinline__ T* exchange() {
  __shared__ T room[count];
  return room;
}

// Leaves the same N totals with all `parts` threads of a row, which lie `gap` apart.
template <int gap, int parts, int threads, int N, typename T, int lanes, typename Join>
__device__ __forceinline__ void join_parts(T (&total)[lanes], Join join) {
  LANES(lanes - N) total[0] = join(total[0], total[l + 1]);
#pragma unroll
  for (int bit = gap; bit < gap * parts && bit < 32; bit *= 2) {
    LANES(N) total[l] = join(total[l], T(__shfl_xor_sync(~0u, +total[l], bit)));
  }
  if constexpr (parts > 1 && gap * parts > 32) {
    constexpr int apart = gap > 32 ? gap : 32, span = gap * parts;
    T* room = exchange<T, N * threads>();
    __syncthreads();
    LANES(N) room[l * threads + threadIdx.x] = total[l];
    __syncthreads();
    room += threadIdx.x / span * span + threadIdx.x % apart;
    LANES(N) total[l] = room[l * threads];
#pragma unroll
    for (int other = apart; other < span; other += apart) {
      LANES(N) total[l] = join(total[l], room[l * threads + other]);
    }
  }
  LANES(lanes - N) total[l + 1] = total[0];
}
)cuda";

std::vector<Loop> loops_of(const graph::Program& program, Calculation work) {
  const View* source = largest_load(program, work.rows.reductions.front().expr);
  const graph::AxisOrder order = order_of(source != nullptr ? *source : work.output);
  const Shape& kept = work.rows.kept;
  // The first keeps an axis along the rows from merging with one across them.
  std::vector<View> views{
      graph::broadcast({0, 0, kept, graph::strides_for(kept, order)}, work.rows.shape)};
  work.for_each_view([&](const View& view) { views.push_back(view); });
  return merged_loops(work.rows.shape, order, views);
}

/// Division by a statistic becomes one division for the row. That rounds twice, so it is only for
/// smooth results that are summed or narrowed.
Expr with_reciprocals(Expr expr) {
  const auto jumps = [](const Term& term) {
    return term.type != DataType::float32 || term.op == Op::floor || term.op == Op::ceil ||
           term.op == Op::round || term.op == Op::remainder;
  };
  if (std::any_of(expr.terms.begin(), expr.terms.end(), jumps)) return expr;
  std::vector<bool> varies;
  std::vector<int> moved;
  Expr result;
  for (Term term : expr.terms) {
    varies.push_back(term.reads() || std::any_of(term.args.begin(), term.args.end(),
                                                 [&](int arg) { return varies[arg]; }));
    const bool by_statistic = term.op == Op::divide && term.type == DataType::float32 &&
                              varies[term.args[0]] && !varies[term.args[1]];
    for (int& arg : term.args) arg = moved[arg];
    if (by_statistic) {
      const int one = result.add(graph::literal(1, term.type));
      term.args[1] = result.add(Term{.op = Op::divide, .args = {one, term.args[1]}});
      term.op = Op::multiply;
    }
    moved.push_back(result.add(term));
  }
  return moved.back() == result.root() ? result : expr;
}

class RowsWriter {
 public:
  RowsWriter(const graph::Program& program, Calculation work)
      : program_(program),
        work_(std::move(work)),
        writer_(program, work_.output, loops_of(program, work_)) {
    for (const Loop& loop : writer_.loops()) {
      (work_.rows.kept[loop.axis] == 1 ? along_ : across_).push_back(loop);
    }
    lanes_along_ = work_.rows.kept[writer_.loops().back().axis] == 1;
    rows_ = writer_.threads(across_);
    length_ = writer_.threads(along_);
    share_out();
  }

  KernelSource write() {
    const int per_block = threads_ / parts_;
    writer_.line("const unsigned part = threadIdx.x / {}u % {}u;", gap(), parts_);
    // Threads past the last row repeat an earlier one, as all must reach the barriers.
    writer_.line("const unsigned row = blockIdx.x * {0}u + threadIdx.x / {1}u % {0}u;", per_block,
                 lanes_along_ ? parts_ : 1);
    writer_.decode("row", across_);
    hold_loads();
    for (std::size_t index = 0; index < work_.rows.reductions.size(); ++index) reduce(index);

    writer_.line("if (row >= {}u) return;", rows_);
    if (work_.has_one_result_a_row()) {
      writer_.line("if (part > 0) return;\nconstexpr int chunk = 0;");
      writer_.decode("0u", along_);
      writer_.store(evaluate(work_.rows.result));
    } else {
      const bool narrow = program_.buffer(work_.output).type == DataType::float16;
      const Expr result = narrow ? with_reciprocals(work_.rows.result) : work_.rows.result;
      for_each_chunk([&] { writer_.store(evaluate(result)); });
    }
    return writer_.finish(divide_up(rows_, per_block), threads_, joining_source);
  }

 private:
  /// Whichever of parts and rows lies along memory runs fastest among the threads.
  int gap() const { return lanes_along_ ? 1 : threads_ / parts_; }
  std::int64_t chunks() const { return divide_up(length_, parts_); }

  void share_out() {
    const std::int64_t lanes = writer_.lanes();
    std::int64_t wanted = 0;
    if (lanes_along_) {
      // A warp joins its parts without a barrier, so it takes longer rows before a block does.
      const std::int64_t elements = length_ * lanes;
      wanted = std::clamp<std::int64_t>(divide_up(elements, 16), 1, 32);
      wanted = std::clamp<std::int64_t>(divide_up(elements, 32), wanted, 512);
    } else {
      // Neighbouring rows still fill a sector of 32 bytes, and many rows need no sharing.
      wanted =
          std::min({divide_up(length_, 6), block_threads * lanes / 16, divide_up(32768, rows_)});
    }
    parts_ = static_cast<int>(std::min(std::bit_ceil(static_cast<std::uint64_t>(wanted)),
                                       std::bit_floor(static_cast<std::uint64_t>(length_))));
    threads_ = lanes_along_ || parts_ < 16 ? std::max(128, parts_) : block_threads;
  }

  void for_each_chunk(const std::function<void()>& body) {
    const auto visit = [&] {
      writer_.line("const unsigned at = part + chunk * {}u;", parts_);
      writer_.decode("at", along_);
      body();
      writer_.line("}}");
    };
    const std::int64_t whole = length_ / parts_;
    writer_.line("#pragma unroll {}", held_.empty() && whole > 8 ? 4 : whole);
    writer_.line("for (int chunk = 0; chunk < {}; ++chunk) {{", whole);
    visit();
    if (whole == chunks()) return;
    writer_.line("if (part < {}u) {{\nconstexpr int chunk = {};", length_ % parts_, whole);
    visit();
  }

  /// All at once and before any sum, so that the kernel waits for memory only once.
  void hold_loads() {
    constexpr std::int64_t most_registers = 72;
    work_.for_each_expr([&](const Expr& expr) {
      for (const Term& term : expr.terms) {
        const bool room = (std::ssize(held_) + 1) * chunks() * writer_.lanes() <= most_registers;
        if (term.op != Op::load || !room || chunks() > 16 || !given(term).empty()) continue;
        writer_.line("{} held{}[{}][{}];", type_name(term.type), held_.size(), chunks(),
                     writer_.lanes());
        held_.push_back(term);
      }
    });
    for (std::size_t index = 0; index < held_.size(); ++index) {
      for_each_chunk([&] {
        const std::string loaded = writer_.evaluate({{held_[index]}});
        writer_.line("LANES({}) held{}[chunk][l] = {}[l];", writer_.lanes(), index, loaded);
      });
    }
  }

  std::string given(const Term& term) const {
    if (term.op == Op::accumulator) return fmt::format("total{}", term.integer);
    const auto found = std::find(held_.begin(), held_.end(), term);
    return found == held_.end() ? "" : fmt::format("held{}[chunk]", found - held_.begin());
  }

  std::string evaluate(const Expr& expr) {
    return writer_.evaluate(expr, [this](const Term& term) { return given(term); });
  }

  void reduce(std::size_t index) {
    const graph::Rows::Reduction& reduction = work_.rows.reductions[index];
    const Term join{.op = reduction.op, .type = reduction.expr.result().type};
    const int lanes = writer_.lanes();
    writer_.line("{} total{}[{}] = {{}};", type_name(join.type), index, lanes);
    writer_.line("const auto join{0} = []({1} a, {1} b) {{ return {2}; }};", index,
                 type_name(join.type), formula(join, {"a", "b"}));
    const Expr expr = join.op == Op::add ? with_reciprocals(reduction.expr) : reduction.expr;
    for_each_chunk([&] {
      writer_.line("LANES({0}) total{1}[l] = chunk == 0 ? {2}[l] : join{1}(total{1}[l], {2}[l]);",
                   lanes, index, evaluate(expr));
    });
    writer_.line("join_parts<{0}, {1}, {2}, {3}>(total{4}, join{4});", gap(), parts_, threads_,
                 lanes_along_ ? 1 : lanes, index);
  }

  const graph::Program& program_;
  Calculation work_;
  KernelWriter writer_;
  std::vector<Loop> along_;
  std::vector<Loop> across_;
  bool lanes_along_ = false;
  std::int64_t rows_ = 0;  ///< In threads, as is the length.
  std::int64_t length_ = 0;
  int parts_ = 1;  ///< The threads that share a row.
  int threads_ = block_threads;
  std::vector<Term> held_;
};

}  // namespace

KernelSource rows_kernel(const graph::Program& program, const graph::Step& step) {
  return RowsWriter(program, Calculation::of(step).value()).write();
}

}  // namespace framewell::cuda
