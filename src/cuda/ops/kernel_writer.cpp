#include "cuda/ops/kernel_writer.hpp"

#include <algorithm>
#include <numeric>

#include "core/shape.hpp"
#include "cuda/ops/formulas.hpp"

namespace framewell::cuda {

using graph::Op;
using graph::Term;
using graph::View;

KernelWriter::KernelWriter(const graph::Program& program, const View& output,
                           std::vector<Loop> loops)
    : program_(program), loops_(std::move(loops)), operands_{output} {
  limit_lanes(loops_.empty() ? 1 : loops_.back().size);
}

void KernelWriter::limit_lanes(std::int64_t multiple) {
  lanes_ = static_cast<int>(std::gcd<std::int64_t>(lanes_, multiple));
}

std::int64_t KernelWriter::threads(const std::vector<Loop>& loops) const {
  std::int64_t count = 1;
  for (const Loop& loop : loops)
    count *= loop.size / (loop.axis == loops_.back().axis ? lanes_ : 1);
  return count;
}

void KernelWriter::decode(const std::string& index, const std::vector<Loop>& loops) {
  std::int64_t below = 1;
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    const std::int64_t count = threads({*loop});
    line("const int i{} = {} / {}u % {}u * {};", loop->axis, index, below, count,
         loop->size / count);
    below *= count;
  }
}

void KernelWriter::decode_thread(const std::vector<Loop>& loops) {
  line("const unsigned thread = blockIdx.x * {}u + threadIdx.x;", block_threads);
  line("if (thread >= {}u) return;", threads(loops));
  decode("thread", loops);
}

std::string KernelWriter::pointer(const View& view) {
  // Never the output's parameter, which is not const.
  const auto index = std::find(operands_.begin() + 1, operands_.end(), view) - operands_.begin();
  if (index == std::ssize(operands_)) operands_.push_back(view);
  return fmt::format("p{}", index);
}

std::string KernelWriter::address(const View& view) {
  std::string text = &view == operands_.data() ? "p0 + (0" : pointer(view) + " + (0";
  for (const Loop& loop : loops_) {
    const std::int64_t stride = view.strides[loop.axis];
    if (stride != 0 && view.shape[loop.axis] > 1)
      text += fmt::format(" + i{} * {}", loop.axis, stride);
  }
  return text + ')';
}

std::int64_t KernelWriter::lane_stride(const View& view) const {
  return lanes_ == 1 || view.shape[loops_.back().axis] == 1 ? 0 : view.strides[loops_.back().axis];
}

std::string KernelWriter::access(const View& view, std::int64_t stride) const {
  const graph::Buffer& buffer = program_.buffer(view);
  // Nothing is known of the alignment of a caller's pointer.
  bool packed = stride == 1 && buffer.storage != graph::Storage::external &&
                view.offset % lanes_ == 0 && buffer.item_stride() % lanes_ == 0;
  for (int axis = 0; packed && axis < view.rank(); ++axis) {
    const bool in_lane_loop = (loops_.back().axes >> axis & 1U) != 0;
    packed = in_lane_loop || view.shape[axis] == 1 || view.strides[axis] % lanes_ == 0;
  }
  return fmt::format("<{}, {}>", stride, packed);
}

void KernelWriter::watch(const View& view, const std::string& lanes) {
  const graph::Buffer& buffer = program_.buffer(view);
  if (buffer.in_arena() && buffer.type == DataType::float16) line("watch.see({});", lanes);
}

void KernelWriter::write_lookup(const Term& term, const std::string& name, bool uniform) {
  std::string place = address(term.view);
  const std::size_t first = term.view.shape.size() - term.args.size();
  for (std::size_t i = 0; i < term.args.size(); ++i) {
    place += fmt::format(" + inside(t{}[{}], {}) * {}", term.args[i], uniform ? '0' : 'l',
                         term.view.shape[first + i], term.view.strides[first + i]);
  }
  const std::int64_t stride = lane_stride(term.view);
  if (uniform) {
    line("fetch{}({}, {});", access(term.view, stride), name, place);
  } else {
    line("LANES({}) {}[l] = {}(({})[l * {}]);", lanes_, name, type_name(term.type), place, stride);
  }
}

std::string KernelWriter::evaluate(const graph::Expr& expr) {
  return evaluate(expr, [](const Term& /*unused*/) { return std::string(); });
}

std::string KernelWriter::evaluate(const graph::Expr& expr, const Given& given) {
  std::vector<bool> uniform;  // Whether all of a term's lanes are equal.
  for (const Term& term : expr.terms) {
    const std::string name = fmt::format("t{}", uniform.size());
    const bool same_args =
        std::all_of(term.args.begin(), term.args.end(), [&](int arg) { return uniform[arg]; });
    uniform.push_back(same_args && term.op != Op::accumulator &&
                      (!term.reads() || lane_stride(term.view) == 0));
    if (const std::string array = given(term); !array.empty()) {
      line("const auto& {} = {};", name, array);
      continue;
    }
    line("{} {}[{}];", type_name(term.type), name, lanes_);
    if (term.op == Op::load) {
      line("fetch{}({}, {});", access(term.view, lane_stride(term.view)), name, address(term.view));
    } else if (term.op == Op::lookup) {
      write_lookup(term, name, same_args);
    } else {
      std::vector<std::string> args;
      args.reserve(term.args.size());
      for (const int arg : term.args) args.push_back(fmt::format("t{}[l]", arg));
      line("LANES({}) {}[l] = {};", lanes_, name,
           term.op == Op::accumulator ? "sum[l]" : formula(term, args));
    }
    if (term.reads()) watch(term.view, name);
  }
  return fmt::format("t{}", expr.root());
}

void KernelWriter::store(const std::string& lanes) {
  const View& output = operands_.front();
  watch(output, lanes);
  line("put{}({}, {});", access(output, lane_stride(output)), address(output), lanes);
}

KernelSource KernelWriter::finish(std::int64_t blocks) const {
  return finish(blocks, block_threads);
}

KernelSource KernelWriter::finish(std::int64_t blocks, int threads,
                                  std::string_view library) const {
  std::string parameters;
  std::string to_item = "await_inputs();\nRangeWatch watch{overflow};\n";
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    const graph::Buffer& buffer = program_.buffer(operands_[i]);
    parameters += fmt::format("{}{}* {}p{}", i == 0 ? "" : ", const ", type_name(buffer.type),
                              buffer.storage == graph::Storage::constant ? "__restrict__ " : "", i);
    to_item += fmt::format("p{} += blockIdx.y * {}LL;\n", i, buffer.item_stride());
  }
  return {fmt::format("{}extern \"C\" __global__ void __launch_bounds__({}{}) step({}, int items, "
                      "unsigned* overflow) {{\n{}{}}}\n",
                      library, threads, bounds_, parameters, to_item, body_),
          operands_, blocks, threads};
}

KernelSource KernelWriter::finish() const {
  return finish(divide_up(threads(loops_), block_threads));
}

std::vector<Loop> merged_loops(const Shape& shape, const graph::AxisOrder& order,
                               const std::vector<View>& views) {
  std::vector<Loop> loops;
  for (const int axis : order) {
    if (shape[axis] == 1) continue;
    const auto continues = [&](const View& view) {
      return view.strides[loops.back().axis] == view.strides[axis] * shape[axis];
    };
    if (loops.empty() || !std::all_of(views.begin(), views.end(), continues)) loops.emplace_back();
    loops.back() = {axis, loops.back().size * shape[axis], loops.back().axes | 1U << axis};
  }
  return loops;
}

}  // namespace framewell::cuda
