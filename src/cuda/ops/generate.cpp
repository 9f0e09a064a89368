#include "cuda/ops/generate.hpp"

#include <algorithm>
#include <bit>

#include "core/shape.hpp"
#include "cuda/ops/formulas.hpp"

namespace framewell::cuda {
namespace {

using graph::Program;
using graph::Step;
using graph::View;

KernelSource finish_one_each(const KernelWriter& writer) {
  return writer.finish(divide_up(writer.threads(writer.loops()), block_threads));
}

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
  return finish_one_each(writer);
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

KernelWriter window_writer(const Program& program, const View& output) {
  std::vector<Loop> loops;
  for (const int axis : graph::channels_last(4)) {
    loops.push_back({axis, output.shape[axis], 1U << axis});
  }
  return {program, output, loops};
}

/// Opens a loop over the window's taps, with their input positions in `y` and `x`.
void open_taps(KernelWriter& writer, const graph::Window& window) {
  const std::int64_t taps = window.size[0] * window.size[1];
  writer.line("#pragma unroll {}", taps <= 49 ? taps : 4);
  writer.line("for (int tap = 0; tap < {}; ++tap) {{", taps);
  writer.line("const int y = i2 * {} - {} + tap / {} * {};", window.stride[0], window.before[0],
              window.size[1], window.dilation[0]);
  writer.line("const int x = i3 * {} - {} + tap % {} * {};", window.stride[1], window.before[1],
              window.size[1], window.dilation[1]);
}

void fetch_tap(KernelWriter& writer, const View& input, const std::string& channel,
               std::int64_t channels_per_lane) {
  writer.line("if (y < 0 || y >= {} || x < 0 || x >= {}) continue;", input.shape[2],
              input.shape[3]);
  const std::int64_t stride = writer.lanes() > 1 ? channels_per_lane * input.strides[1] : 0;
  writer.line("float value[{}];", writer.lanes());
  writer.line("fetch{}(value, {} + (i0 * {} + ({}) * {} + y * {} + x * {}));",
              writer.access(input, stride), writer.pointer(input), input.strides[0], channel,
              input.strides[1], input.strides[2], input.strides[3]);
}

KernelSource pool_kernel(const Program& program, const Step& step, const graph::Pool& pool) {
  using enum graph::Pool::Kind;
  KernelWriter writer = window_writer(program, step.output);
  const int lanes = writer.lanes();
  writer.decode_thread(writer.loops());
  writer.line("float sum[{0}];\nLANES({0}) sum[l] = {1};\nint count = 0;", lanes,
              pool.kind == maximum ? "-3.402823466e38f" : "0");
  open_taps(writer, pool.window);
  if (pool.kind == mean_with_padding) {
    writer.line("count += y < {} && x < {};", pool.input.shape[2] + pool.window.after[0],
                pool.input.shape[3] + pool.window.after[1]);
  }
  fetch_tap(writer, pool.input, "i1", 1);
  if (pool.kind == mean) writer.line("++count;");
  writer.line("LANES({}) sum[l] = {};\n}}", lanes,
              pool.kind == maximum ? "fmaxf(sum[l], value[l])" : "sum[l] + value[l]");
  if (pool.kind != maximum) writer.line("LANES({}) sum[l] /= count;", lanes);
  writer.store("sum");
  return finish_one_each(writer);
}

KernelSource conv_kernel(const Program& program, const Step& step, const graph::Conv& conv) {
  KernelWriter writer = window_writer(program, step.output);
  const std::int64_t inputs = conv.filter.shape[1];
  const std::int64_t outputs = step.output.shape[1] / conv.groups;
  if (outputs > 1) writer.limit_lanes(outputs);  // So that all lanes are of one group.
  const int lanes = writer.lanes();
  writer.decode_thread(writer.loops());
  writer.line("float sum[{}] = {{}};", lanes);
  writer.line("for (int channel = 0; channel < {}; ++channel) {{", inputs);
  open_taps(writer, conv.window);
  fetch_tap(writer, conv.input, fmt::format("i1 / {} * {} + channel", outputs, inputs),
            outputs == 1 ? inputs : 0);
  const View filter = transposed(conv.filter, {1, 0, 2, 3});
  writer.line("float weight[{}];\nfetch{}(weight, {} + (i1 + channel * {} + tap * {}));", lanes,
              writer.access(filter, lanes > 1 ? 1 : 0), writer.pointer(filter), filter.strides[0],
              filter.strides[3]);
  writer.line("LANES({}) sum[l] += value[l] * weight[l];\n}}\n}}", lanes);
  writer.store(writer.evaluate(conv.epilogue));
  return finish_one_each(writer);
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
  return reduce_kernel(program, step, std::get<graph::Reduce>(step.work));
}

}  // namespace framewell::cuda
