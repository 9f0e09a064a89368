#include "cuda/ops/generate.hpp"

#include <algorithm>

#include "core/shape.hpp"
#include "cuda/ops/rows_kernel.hpp"
#include "cuda/ops/top_k_kernel.hpp"
#include "cuda/ops/window_kernels.hpp"

namespace framewell::cuda {
namespace {

using graph::Program;
using graph::Step;
using graph::View;

/// Lanes keep the loads whole, and a warp's threads the stores. The next warps go on along the
/// loads, so that they share what is cached.
KernelSource transposing_kernel(const Program& program, const Step& step, std::vector<Loop> loops,
                                int lane_axis) {
  constexpr int warp = 32;
  const Loop stored = loops.back();
  std::stable_partition(loops.begin(), loops.end(),
                        [&](const Loop& loop) { return loop.axis != lane_axis; });
  KernelWriter writer(program, step.output, loops);
  std::erase_if(loops, [&](const Loop& loop) { return loop.axis == stored.axis; });
  const std::int64_t run = std::min<std::int64_t>(stored.size, warp);
  const std::int64_t runs = divide_up(stored.size, run);
  const std::int64_t vectors = writer.threads({loops.back()});
  const std::int64_t threads = writer.threads(loops) * runs * run;

  writer.line("const unsigned thread = blockIdx.x * {}u + threadIdx.x;", block_threads);
  writer.line("const int i{0} = thread / {1}u % {2}u * {3}u + thread % {3}u;", stored.axis,
              run * vectors, runs, run);
  writer.line("if (thread >= {}u || i{} >= {}) return;", threads, stored.axis, stored.size);
  writer.decode(fmt::format("thread / {}u", run), {loops.back()});
  loops.pop_back();
  writer.decode(fmt::format("thread / {}u", run * vectors * runs), loops);
  writer.store(writer.evaluate(*expr_of(step)));
  return writer.finish(divide_up(threads, block_threads));
}

KernelSource map_kernel(const Program& program, const Step& step, const graph::Map& map) {
  std::vector<View> views = reads_of(step);
  views.push_back(step.output);
  const std::vector<Loop> loops = merged_loops(step.output.shape, order_of(step.output), views);
  const View* source = largest_load(program, map.expr);
  for (std::size_t i = 0; source != nullptr && i + 1 < loops.size(); ++i) {
    if (source->strides[loops[i].axis] == 1 && loops[i].size % 4 == 0) {
      return transposing_kernel(program, step, loops, loops[i].axis);
    }
  }
  KernelWriter writer(program, step.output, loops);
  // Scattered loads come closer together from neighbouring threads than from one thread's lanes.
  if (source != nullptr && !loops.empty() && source->strides[loops.back().axis] > 1) {
    writer.limit_lanes(divide_up(4, size_of(program.buffer(step.output).type)));
  }
  writer.decode_thread(loops);
  writer.store(writer.evaluate(map.expr));
  return writer.finish();
}

}  // namespace

KernelSource generate_kernel(const Program& program, const Step& step) {
  if (element_count(step.output.shape) == 0)
    return KernelWriter(program, step.output, {}).finish(0);
  if (const auto* map = std::get_if<graph::Map>(&step.work)) return map_kernel(program, step, *map);
  if (const auto* pool = std::get_if<graph::Pool>(&step.work)) {
    return pool_kernel(program, step, *pool);
  }
  if (const auto* conv = std::get_if<graph::Conv>(&step.work)) {
    return conv_kernel(program, step, *conv);
  }
  if (const auto* top = std::get_if<graph::TopK>(&step.work)) {
    return top_k_kernel(program, step, *top);
  }
  return rows_kernel(program, step);
}

}  // namespace framewell::cuda
