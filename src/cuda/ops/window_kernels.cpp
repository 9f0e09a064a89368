#include "cuda/ops/window_kernels.hpp"

namespace framewell::cuda {

using graph::Program;
using graph::Step;
using graph::View;

namespace {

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

}  // namespace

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
  return writer.finish();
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
  return writer.finish();
}

}  // namespace framewell::cuda
