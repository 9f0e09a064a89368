#include "cuda/ops/attention.hpp"

#include <algorithm>

#include "core/shape.hpp"
#include "cuda/ops/attention_source.hpp"
#include "cuda/ops/formulas.hpp"
#include "graph/passes/curves.hpp"

namespace framewell::cuda {
namespace {

using graph::View;

struct Tiling {
  std::int64_t warps = 4;   ///< At most.
  std::int64_t stages = 2;  ///< At most: the tiles in shared memory at once.
};

/// The source of a `Matrix` for the block's head.
std::string matrix_at(const graph::Program& program, const View& view, const std::string& pointer,
                      std::string_view qualifier) {
  const graph::Buffer& buffer = program.buffer(view);
  bool packed = view.strides[3] == 1 && view.shape[3] % 8 == 0 && view.offset % 8 == 0 &&
                buffer.item_stride() % 8 == 0;
  for (int axis = 0; axis < 3; ++axis)
    packed &= view.shape[axis] == 1 || view.strides[axis] % 8 == 0;
  return fmt::format("Matrix<{}{}, {}, {}, {}>{{{} + (i0 * {} + i1 * {})}}", qualifier,
                     type_name(buffer.type), view.strides[2], view.strides[3], packed, pointer,
                     view.strides[0], view.strides[1]);
}

/// What the scores multiply the products by, if they do no more and it is of a usual size.
std::optional<double> plain_scale(const graph::Expr& scores) {
  const auto scaled = graph::scaled_term(scores);
  const bool plain = scaled && scaled->first->op == graph::Op::accumulator &&
                     scaled->second > 1e-6 && scaled->second <= 1;
  return plain ? std::optional(scaled->second) : std::nullopt;
}

KernelSource attention_kernel(const graph::Program& program, const graph::Step& step, Tiling tiling,
                              int capability) {
  const auto& work = std::get<graph::Attention>(step.work);
  const Shape& sides = work.query.shape;
  const std::int64_t keys = work.key.shape[2];
  const std::int64_t width = work.value.shape[3];
  const std::int64_t blocks_per_head = divide_up(sides[2], 16 * tiling.warps);
  const std::int64_t warps = divide_up(sides[2], 16 * blocks_per_head);
  // What a block can have on every GPU of its generation or a later one.
  const std::int64_t room = capability >= 80 ? 96 << 10 : 48 << 10;
  const std::int64_t tile = capability >= 80 ? 64 : 32;
  const std::int64_t tile_bytes = tile * 2 * (round_up(sides[3], 16) + round_up(width, 16) + 16);
  const std::int64_t stages =
      std::min({tiling.stages, room / tile_bytes, divide_up(keys, tile) + 1});

  const std::optional<double> scale = plain_scale(work.scores);
  const std::vector<Loop> heads{{0, sides[0], 1}, {1, sides[1], 2}};
  KernelWriter writer(program, step.output, {heads[0], heads[1], {2, sides[2], 4}, {3, keys, 8}});
  writer.limit_lanes(1);
  writer.line("const unsigned head = blockIdx.x / {}u;", blocks_per_head);
  writer.decode("head", heads);
  writer.line("const auto score = [&](float product, int i2, int i3) {{");
  writer.line("const float sum[1] = {{product}};");
  writer.line("return {}[0];\n}};", writer.evaluate(scale ? graph::accumulator() : work.scores));
  writer.line("attend({},", matrix_at(program, step.output, "p0", ""));
  for (const View* view : {&work.query, &work.key, &work.value}) {
    writer.line("{},", matrix_at(program, *view, writer.pointer(*view), "const "));
  }
  writer.line("blockIdx.x % {}u * {}, score, watch);", blocks_per_head, 16 * warps);

  // Left alone, the compiler takes a few registers more than 16 warps on a processor can have.
  if (std::max(sides[3], width) <= 64) writer.leave_room_for(static_cast<int>(16 / warps));
  const std::string constants = fmt::format(
      "constexpr int queries = {}, keys = {}, depth = {}, width = {}, warps = {}, tile = {}, "
      "stages = {};\nconstexpr bool nan_is_zero = {}, masked = {};\nconstexpr float scale = {};",
      sides[2], keys, sides[3], width, warps, tile, stages, work.nan_is_zero, !scale,
      scale.value_or(1));
  KernelSource source =
      writer.finish(sides[0] * sides[1] * blocks_per_head, static_cast<int>(32 * warps),
                    constants + std::string(attention_source));

  source.shared_bytes = static_cast<int>(std::min(stages, divide_up(keys, tile)) * tile_bytes);
  return source;
}

}  // namespace

std::vector<KernelSource> attention_kernels(const graph::Program& program, const graph::Step& step,
                                            int items, int capability) {
  const Shape& sides = step.output.shape;
  const bool fills_gpu = items * sides[0] * sides[1] * divide_up(sides[2], 16) > 1024;
  const std::vector<Tiling> tilings = fills_gpu
                                          ? std::vector<Tiling>{{4, 2}, {8, 2}, {8, 3}, {16, 5}}
                                          : std::vector<Tiling>{{2, 5}, {4, 5}, {8, 5}};
  std::vector<KernelSource> sources;
  for (const Tiling& tiling : tilings) {
    KernelSource source = attention_kernel(program, step, tiling, capability);
    if (sources.empty() || source.text != sources.back().text) sources.push_back(std::move(source));
  }
  return sources;
}

}  // namespace framewell::cuda
