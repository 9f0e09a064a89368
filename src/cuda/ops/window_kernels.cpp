#include "cuda/ops/window_kernels.hpp"

#include "core/shape.hpp"
#include "cuda/ops/quick_formulas.hpp"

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

/// Fetches the input at `y` and `x` into `value`, or the nearest pixel where that is not `real`.
/// With no branch, a thread's loads are all in flight at once.
void fetch_tap(KernelWriter& writer, const View& input, const std::string& channel,
               std::int64_t channels_per_lane) {
  const std::int64_t height = input.shape[2];
  const std::int64_t width = input.shape[3];
  writer.line("const bool real = unsigned(y) < {}u && unsigned(x) < {}u;", height, width);
  const std::int64_t stride = writer.lanes() > 1 ? channels_per_lane * input.strides[1] : 0;
  writer.line("float value[{}];", writer.lanes());
  writer.line(
      "fetch{}(value, {} + (i0 * {} + ({}) * {} + min(max(y, 0), {}) * {} + min(max(x, 0), {}) * "
      "{}));",
      writer.access(input, stride), writer.pointer(input), input.strides[0], channel,
      input.strides[1], height - 1, input.strides[2], width - 1, input.strides[3]);
}

void open_loop(KernelWriter& writer, std::string_view index, std::int64_t count, bool unrolled) {
  writer.line("#pragma unroll {}", unrolled ? count : 1);
  writer.line("for (int {0} = 0; {0} < {1}; ++{0}) {{", index, count);
}

}  // namespace

KernelSource pool_kernel(const Program& program, const Step& step, const graph::Pool& pool) {
  using enum graph::Pool::Kind;
  const graph::Window& window = pool.window;
  KernelWriter writer = window_writer(program, step.output);
  const int lanes = writer.lanes();
  writer.decode_thread(writer.loops());
  writer.line("float sum[{0}];\nLANES({0}) sum[l] = {1};\nint count = 0;", lanes,
              pool.kind == maximum ? "-3.402823466e38f" : "0");
  open_loop(writer, "row", window.size[0], window.size[0] * window.size[1] <= 25);
  open_loop(writer, "tap", window.size[1], window.size[1] <= 16);
  writer.line("const int y = i2 * {} - {} + row * {};", window.stride[0], window.before[0],
              window.dilation[0]);
  writer.line("const int x = i3 * {} - {} + tap * {};", window.stride[1], window.before[1],
              window.dilation[1]);
  fetch_tap(writer, pool.input, "i1", 1);
  if (pool.kind == mean_with_padding) {
    writer.line("count += y < {} && x < {};", pool.input.shape[2] + window.after[0],
                pool.input.shape[3] + window.after[1]);
  }
  if (pool.kind == mean) writer.line("count += real;");
  writer.line("LANES({}) if (real) sum[l] = {};\n}}\n}}", lanes,
              pool.kind == maximum ? "quick_most(sum[l], value[l])" : "sum[l] + value[l]");
  if (pool.kind != maximum) writer.line("LANES({}) sum[l] /= count;", lanes);
  writer.store("sum");
  KernelSource source = writer.finish();
  source.text.insert(0, quick_functions);
  return source;
}

KernelSource conv_kernel(const Program& program, const Step& step, const graph::Conv& conv,
                         int strip) {
  const graph::Window& window = conv.window;
  KernelWriter writer = window_writer(program, step.output);
  const std::int64_t inputs = conv.filter.shape[1];
  const std::int64_t outputs = step.output.shape[1] / conv.groups;
  const std::int64_t width = step.output.shape[3];
  if (outputs > 1) writer.limit_lanes(outputs);  // So that all lanes are of one group.
  const int lanes = writer.lanes();
  std::vector<Loop> threads = writer.loops();
  threads[2].size = divide_up(width, strip);
  writer.decode_thread(threads);
  writer.line("const int left = i3 * {};\nfloat sums[{}][{}] = {{}};", strip, strip, lanes);

  // The compiler merges the loads that a row's taps and the strip's pixels have in common.
  const std::int64_t taps = window.size[0] * window.size[1];
  open_loop(writer, "channel", inputs, inputs * taps * strip <= 36);
  open_loop(writer, "row", window.size[0], taps * strip <= 50);
  open_loop(writer, "tap", window.size[1], window.size[1] <= 16);
  const View filter = transposed(conv.filter, {1, 0, 2, 3});
  writer.line("float weight[{}];\nfetch{}(weight, {} + (i1 + channel * {} + row * {} + tap * {}));",
              lanes, writer.access(filter, lanes > 1 ? 1 : 0), writer.pointer(filter),
              filter.strides[0], filter.strides[2], filter.strides[3]);
  open_loop(writer, "pixel", strip, true);
  writer.line("const int y = i2 * {} - {} + row * {};", window.stride[0], window.before[0],
              window.dilation[0]);
  writer.line("const int x = left * {0} + (pixel * {0} - {1} + tap * {2});", window.stride[1],
              window.before[1], window.dilation[1]);
  fetch_tap(writer, conv.input, fmt::format("i1 / {} * {} + channel", outputs, inputs),
            outputs == 1 ? inputs : 0);
  writer.line("LANES({}) if (real) sums[pixel][l] += value[l] * weight[l];\n}}\n}}\n}}\n}}", lanes);

  open_loop(writer, "pixel", strip, true);
  writer.line("const int i3 = left + pixel;\nconst auto& sum = sums[pixel];");
  if (width % strip != 0) writer.line("if (i3 >= {}) break;", width);
  writer.store(writer.evaluate(conv.epilogue));
  writer.line("}}");
  return writer.finish(divide_up(writer.threads(threads), block_threads));
}

}  // namespace framewell::cuda
