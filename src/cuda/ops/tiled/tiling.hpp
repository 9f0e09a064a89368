#pragma once

#include <cuda_runtime_api.h>

#include <optional>
#include <string>

#include "graph/program.hpp"

/// A convolution kernel of our own for tensor cores. It is compiled once for all batch sizes, takes
/// any epilogue, and reads each input pixel once for all of a window's taps.
namespace framewell::cuda::tiled {

/// Channels are moved in units of 16 bytes, and multiplied two units at a time.
inline constexpr int unit_channels = 8;
/// The threads, and the pixels, of one of Hopper's matrix instructions.
inline constexpr int group_threads = 128;
inline constexpr int strip_pixels = 64;

struct Hardware {
  int capability = 90;
  int processors = 132;
  int shared_bytes = 228 * 1024;  ///< Of one processor. Each block costs 1 KiB more than it asks.

  static Hardware of(const cudaDeviceProp& properties);
};

struct Axis {
  int input = 1;
  int output = 1;
  int taps = 1;
  int stride = 1;
  int dilation = 1;
  int pad = 0;
  int skip = 1;  ///< The stride of a window of one tap, whose patch leaves the other pixels out.

  int reach() const { return (taps - 1) * dilation + 1; }
};

/// The batch is taken as one tall image. A 1x1 layer is taken as images of one pixel, so that its
/// kernel serves every height and width too.
struct Layer {
  int inputs = 0;   ///< The channels of one group.
  int outputs = 0;  ///< Of all groups.
  Axis y;
  Axis x;
  int images = 1;  ///< In an item.
  bool residual = false;
  int groups = 1;  ///< Narrow ones are joined, so it may be fewer than the step has.

  int units() const { return (inputs + unit_channels - 1) / unit_channels; }
  int taps() const { return y.taps * x.taps; }
  /// The input rows from one image to the next, with the padding that lies between them.
  int period() const;
};

/// Nothing where the kernel cannot run this many items of a step on this hardware.
std::optional<Layer> layer_of(const graph::Program& program, const graph::Step& step, int items,
                              const Hardware& hardware);

/// The first whole float16 tensor that an epilogue reads, which the kernel fetches early. Or null.
const graph::View* residual_of(const graph::Program& program, const graph::Expr& epilogue);

/// How a layer is divided. A block has some teams, and each works through tiles of its own, so that
/// one multiplies while another stores.
struct Tiling {
  int outputs = 0;  ///< Channels in a tile.
  int width = 1;    ///< Of a tile, in pixels.
  int strips = 1;   ///< For each warp group.
  int groups = 1;   ///< Of warps, in a team.
  int teams = 1;
  int units = 1;         ///< The input channels of one stage of the pipeline.
  int stages = 2;        ///< Of which all but one are being loaded.
  bool resident = true;  ///< The block keeps all of its filter, or else each stage brings a part.
  bool hopper = true;    ///< Whether it uses `wgmma` or `mma.sync`.

  int pixels() const { return groups * strips * strip_pixels; }
  int height() const { return pixels() / width; }
  int threads() const { return teams * groups * group_threads; }
  std::string name() const;
  bool operator==(const Tiling&) const = default;
};

/// The reverse of Tiling::name.
std::optional<Tiling> parse_tiling(const std::string& name);

/// What follows from a layer and a tiling.
struct Footprint {
  Footprint(const Layer& layer, const Tiling& tiling, const Hardware& hardware);

  int chunks = 0;  ///< Stages for each tile.
  int steps = 0;   ///< Multiplications for each strip and stage.
  int patch_height = 0;
  int patch_width = 0;
  std::int64_t patch_bytes = 0;   ///< Of one stage.
  std::int64_t filter_bytes = 0;  ///< Of one stage.
  std::int64_t shared_bytes = 0;
  int blocks = 0;  ///< That fit on one processor. It cannot run where this is 0.
};

/// Across the pixels of some images.
std::int64_t count_tiles(const Layer& layer, const Tiling& tiling, std::int64_t images);

}  // namespace framewell::cuda::tiled
