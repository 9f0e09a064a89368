#include "cuda/ops/tiled/tiling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "core/shape.hpp"
#include "cuda/runtime/requirements.hpp"

namespace framewell::cuda::tiled {
namespace {

Axis axis_of(const graph::Conv& conv, const graph::View& output, int axis) {
  const graph::Window& window = conv.window;
  const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
  Axis result{narrow(conv.input.shape[2 + axis]), narrow(output.shape[2 + axis]),
              narrow(window.size[axis]),          narrow(window.stride[axis]),
              narrow(window.dilation[axis]),      narrow(window.before[axis])};
  if (result.taps == 1 && result.pad == 0 && window.after[axis] == 0) {
    std::swap(result.skip, result.stride);
  }
  return result;
}

bool is_pointwise(const Axis& axis) {
  return axis.taps == 1 && axis.stride == 1 && axis.skip == 1 && axis.input == axis.output;
}

/// The most groups that are each wide enough for tensor cores. None for a depthwise layer, where
/// nearly all the weights would be zeros.
std::optional<int> wide_groups(const graph::Conv& conv, std::int64_t outputs) {
  constexpr std::int64_t narrowest = 32;
  const std::int64_t inputs = conv.input.shape[1];
  if (conv.groups == 1) return 1;
  if (conv.groups == inputs) return std::nullopt;
  for (std::int64_t groups = conv.groups; groups > 0; --groups) {
    if (conv.groups % groups == 0 && inputs / groups % unit_channels == 0 &&
        outputs / groups % unit_channels == 0 && (groups == 1 || inputs / groups >= narrowest)) {
      return static_cast<int>(groups);
    }
  }
  return std::nullopt;
}

}  // namespace

Hardware Hardware::of(const cudaDeviceProp& properties) {
  return {capability_of(properties), properties.multiProcessorCount,
          static_cast<int>(properties.sharedMemPerMultiprocessor)};
}

int Layer::period() const {
  const int rows = static_cast<int>(divide_up(y.input, y.skip));
  const int below = (y.output - 1) * y.stride + y.reach() - y.pad - rows;
  return std::max(rows + std::max(y.pad, below), y.output * y.stride);
}

const graph::View* residual_of(const graph::Program& program, const graph::Expr& epilogue) {
  for (const graph::Term& term : epilogue.terms) {
    if (term.op != graph::Op::load) continue;
    const graph::Buffer& buffer = program.buffer(term.view);
    if (buffer.in_arena() && buffer.type == DataType::float16 &&
        suits_tensor_cores(term.view, buffer.item_stride())) {
      return &term.view;
    }
  }
  return nullptr;
}

std::optional<Layer> layer_of(const graph::Program& program, const graph::Step& step, int items,
                              const Hardware& hardware) {
  const auto& conv = std::get<graph::Conv>(step.work);
  const auto suits = [&](const graph::View& view) {
    const graph::Buffer& buffer = program.buffer(view);
    return buffer.type == DataType::float16 && suits_tensor_cores(view, buffer.item_stride());
  };
  const std::optional<int> groups = wide_groups(conv, step.output.shape[1]);
  if (hardware.capability < 80 || !groups || !suits(conv.input) || !suits(step.output) ||
      step.output.shape[1] % unit_channels != 0) {
    return std::nullopt;
  }
  // The kernel counts pixels and weights in 32 bits, and keeps a whole window in shared memory.
  constexpr std::int64_t most = 1 << 30;
  constexpr std::int64_t widest = 64;
  const graph::Window& window = conv.window;
  std::int64_t pixels = items * step.output.shape[0];
  for (int axis = 0; axis < 2; ++axis) {
    const std::int64_t reach = window.size[axis] * window.dilation[axis];
    if (std::max({reach, window.stride[axis], window.before[axis], window.after[axis]}) > widest) {
      return std::nullopt;
    }
    pixels *=
        conv.input.shape[2 + axis] + window.before[axis] + window.after[axis] + window.stride[axis];
  }
  const std::int64_t weights =
      conv.input.shape[1] * step.output.shape[1] * window.size[0] * window.size[1];
  if (std::max(pixels, weights) > most) return std::nullopt;

  Layer layer{.inputs = static_cast<int>(conv.input.shape[1]) / *groups,
              .outputs = static_cast<int>(step.output.shape[1]),
              .y = axis_of(conv, step.output, 0),
              .x = axis_of(conv, step.output, 1),
              .images = static_cast<int>(step.output.shape[0]),
              .residual = residual_of(program, conv.epilogue) != nullptr,
              .groups = *groups};
  if (is_pointwise(layer.y) && is_pointwise(layer.x)) {
    layer.images *= layer.y.output * layer.x.output;
    layer.y = layer.x = {};
  }
  return layer;
}

std::string Tiling::name() const {
  return fmt::format("{} outputs {} width {} strips {} groups {} teams {} units {} stages {} {}",
                     hopper ? "wgmma" : "mma", outputs, width, strips, groups, teams, units, stages,
                     resident ? "resident" : "streamed");
}

std::optional<Tiling> parse_tiling(const std::string& name) {
  Tiling tiling{.resident = name.ends_with("resident"), .hopper = name.starts_with("wgmma")};
  std::istringstream words(name);
  std::string word;
  words >> word;
  for (int* number : {&tiling.outputs, &tiling.width, &tiling.strips, &tiling.groups, &tiling.teams,
                      &tiling.units, &tiling.stages}) {
    words >> word >> *number;
  }
  return tiling.name() == name ? std::optional(tiling) : std::nullopt;
}

Footprint::Footprint(const Layer& layer, const Tiling& tiling, const Hardware& hardware)
    : chunks(static_cast<int>(divide_up(layer.units(), tiling.units))),
      steps((layer.taps() * tiling.units + 1) / 2),
      patch_width((tiling.width - 1) * layer.x.stride + layer.x.reach()),
      filter_bytes(divide_up(steps, 4) * tiling.outputs * 128) {
  const Axis& y = layer.y;
  const int height = tiling.height();
  const bool aligned = y.output % height == 0 || height % y.output == 0;
  const int seams = (height - 1 + (aligned ? 0 : y.output - 1)) / y.output;
  patch_height =
      (height - 1) * y.stride + y.reach() + seams * (layer.period() - y.output * y.stride);
  patch_bytes =
      round_up(patch_height * round_up(patch_width, layer.x.stride) * (tiling.units | 1) * 16, 128);
  shared_bytes = (tiling.resident ? chunks : tiling.stages) * filter_bytes +
                 patch_bytes * tiling.teams * tiling.stages;

  // A thread holds its sums, half as many pairs of residuals, and some 60 other registers.
  const int sums = tiling.strips * tiling.outputs / 2;
  const int registers = static_cast<int>(round_up(sums + (layer.residual ? sums / 2 : 0) + 60, 8));
  if (registers > 255) return;
  blocks = static_cast<int>(std::min<std::int64_t>(hardware.shared_bytes / (shared_bytes + 1024),
                                                   65536 / (registers * tiling.threads())));
}

std::int64_t count_tiles(const Layer& layer, const Tiling& tiling, std::int64_t images) {
  return divide_up(images * layer.y.output, tiling.height()) *
         divide_up(layer.x.output, tiling.width);
}

}  // namespace framewell::cuda::tiled
