#include "cuda/ops/generate.hpp"

#include <algorithm>
#include <bit>

#include "core/shape.hpp"
#include "cuda/ops/formulas.hpp"
#include "cuda/ops/top_k_kernel.hpp"
#include "cuda/ops/window_kernels.hpp"

namespace framewell::cuda {
namespace {

using graph::Program;
using graph::Step;
using graph::View;

KernelSource map_kernel(const Program& program, const Step& step, const graph::Map& map) {
  std::vector<View> views = reads_of(step);
  views.push_back(step.output);
  std::vector<Loop> loops = merged_loops(step.output.shape, order_of(step.output), views);
  const std::vector<Loop> threads = loops;

  // In a transposition, lanes keep the loads whole and neighbouring threads keep the stores whole.
  if (const View* source = largest_load(program, map.expr)) {
    std::stable_partition(loops.begin(), loops.end(), [&](const Loop& loop) {
      return source->strides[loop.axis] != 1 || loop.size % 8 != 0;
    });
  }
  KernelWriter writer(program, step.output, loops);
  writer.decode_thread(threads);
  writer.store(writer.evaluate(map.expr));
  return writer.finish();
}

/// Several threads share each output, and join their parts in shared memory in a fixed order.
KernelSource reduce_kernel(const Program& program, const Step& step, const graph::Reduce& reduce) {
  const View output = broadcast(step.output, reduce.shape);
  std::vector<View> views = reads_of(step);
  views.push_back(output);
  const View* source = largest_load(program, reduce.expr);
  KernelWriter writer(
      program, output,
      merged_loops(reduce.shape, order_of(source != nullptr ? *source : output), views));

  std::vector<Loop> kept;
  std::vector<Loop> reduced;
  for (const Loop& loop : writer.loops()) {
    (output.strides[loop.axis] == 0 ? reduced : kept).push_back(loop);
  }
  const bool across_lanes = output.strides[writer.loops().back().axis] == 0;
  const std::int64_t outputs = writer.threads(kept);
  const std::int64_t length = writer.threads(reduced);
  const auto parts = static_cast<int>(
      std::bit_floor(std::clamp<std::uint64_t>(length / 4, 1, across_lanes ? block_threads : 32)));
  const int per_block = block_threads / parts;
  const int lanes = writer.lanes();
  const int results = across_lanes ? 1 : lanes;
  const std::string_view type = type_name(reduce.expr.result().type);
  const auto joined = [&](const std::string& a, const std::string& b) {
    return formula({.op = reduce.op, .type = reduce.expr.result().type}, {a, b});
  };

  // Whichever of the two lies along memory runs fastest among the threads.
  const int part_gap = across_lanes ? 1 : per_block;
  writer.line("const unsigned part = threadIdx.x / {}u % {}u;", part_gap, parts);
  writer.line("const unsigned place = blockIdx.x * {0}u + threadIdx.x / {1}u % {0}u;", per_block,
              across_lanes ? parts : 1);
  writer.decode("place", kept);
  writer.line("{} total[{}] = {{}};", type, lanes);
  writer.line("for (unsigned at = part; at < {}u; at += {}u) {{", length, parts);
  writer.decode("at", reduced);
  const std::string value = writer.evaluate(reduce.expr) + "[l]";
  writer.line("LANES({}) total[l] = at == part ? {} : {};\n}}", lanes, value,
              joined("total[l]", value));

  writer.line("{} result[{}];\nLANES({}) result[l] = total[l];", type, results, results);
  if (across_lanes) {
    writer.line("LANES({}) result[0] = {};", lanes - 1, joined("result[0]", "total[l + 1]"));
  }
  if (parts > 1) {
    writer.line("__shared__ {} shared[{}][{}];", type, results, block_threads);
    writer.line("for (unsigned half = {}; half > 0; half /= 2) {{", parts / 2);
    writer.line(
        "if (part >= half && part < 2 * half) LANES({}) shared[l][threadIdx.x] = result[l];",
        results);
    writer.line("__syncthreads();\nif (part < half) LANES({}) result[l] = {};\n}}", results,
                joined("result[l]", fmt::format("shared[l][threadIdx.x + half * {}]", part_gap)));
  }
  writer.line("if (part > 0 || place >= {}u) return;", outputs);
  writer.store("result");
  return writer.finish(divide_up(outputs, per_block));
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
  return reduce_kernel(program, step, std::get<graph::Reduce>(step.work));
}

}  // namespace framewell::cuda
