#include "cuda/backend/entrants.hpp"

#include <algorithm>

#include "core/shape.hpp"
#include "cuda/ops/convolution.hpp"
#include "cuda/ops/generate.hpp"
#include "cuda/ops/kernel.hpp"
#include "cuda/ops/tiled/recipe.hpp"
#include "cuda/ops/tiled/shortlist.hpp"
#include "cuda/ops/window_kernels.hpp"
#include "graph/filter.hpp"

namespace framewell::cuda {
namespace {

using Shortlists = std::map<int, std::vector<std::string>>;
using tiled::Tiling;

/// A kernel takes far longer to compile than to time. So each bucket nominates one, or three for
/// the largest, which runs under load, and each then times the best of them all.
Shortlists tiled_shortlists(const tiled::Layer& layer, std::span<const int> buckets,
                            const tiled::Hardware& hardware) {
  const std::vector<Tiling> all = all_tilings(layer, hardware);
  std::vector<Tiling> nominated;
  for (const int items : buckets) {
    const std::size_t count = items == buckets.back() ? 3 : 1;
    const std::vector<Tiling> best = shortlist(layer, all, items, count, hardware);
    nominated.insert(nominated.end(), best.begin(), best.end());
  }
  Shortlists lists;
  for (const int items : buckets) {
    for (const Tiling& tiling : shortlist(layer, nominated, items, 4, hardware)) {
      lists[items].push_back(tiling.name());
    }
  }
  return lists;
}

/// Its plans are compiled anew for each bucket, so it enters only where it may win. On Hopper that
/// is with deep filters that are too large for a block to keep. Other GPUs were never measured.
bool cudnn_may_win(const tiled::Layer& layer, bool largest_bucket,
                   const tiled::Hardware& hardware) {
  const int depth = layer.inputs * layer.taps();
  const int weights = depth * layer.outputs;
  if (!largest_bucket) return depth >= 1024 && weights >= 1 << 18;
  return hardware.capability != 90 || (depth >= 512 && weights >= 1 << 16);
}

std::string strip_name(int strip) { return fmt::format("strips of {}", strip); }

constexpr int longest_strip = 8;

}  // namespace

bool can_be_tiled(const graph::Program& program, const graph::Step& step, int items,
                  const tiled::Hardware& hardware) {
  const std::optional<tiled::Layer> layer = layer_of(program, step, items, hardware);
  return layer && !all_tilings(*layer, hardware).empty();
}

Entrants tensor_core_entrants(graph::Program& program, graph::Step& step, int most_items,
                              const tiled::Hardware& hardware) {
  const tiled::Layer layer = layer_of(program, step, most_items, hardware).value();
  auto& conv = std::get<graph::Conv>(step.work);
  join_groups(conv, conv.groups / layer.groups);
  pack_filter(program, step, cudnn_filter_order());
  const auto own = [&program, &step, layer, hardware](const Tiling& tiling) {
    return tiled::recipe(program, step, layer, tiling, hardware);
  };
  const auto recipe = [&program, &step, own, most_items](const std::string& name, int items) {
    if (name == "cuDNN")
      return convolution_recipe(program, step, items, items == most_items ? 3 : 2);
    const std::optional<Tiling> tiling = tiled::parse_tiling(name);
    return tiling ? std::optional(own(*tiling)) : std::nullopt;
  };
  const auto shortlists = [layer, hardware](std::span<const int> buckets) {
    Shortlists lists = tiled_shortlists(layer, buckets, hardware);
    for (auto& [items, names] : lists) {
      if (cudnn_may_win(layer, items == buckets.back(), hardware)) names.emplace_back("cuDNN");
    }
    return lists;
  };
  // The source for any one tiling says all there is to say of the layer.
  return {fmt::format("{} {}", own({.outputs = 8}).key, layer.images), shortlists, recipe};
}

Entrants plain_entrants(graph::Program& program, graph::Step& step, int capability) {
  pack_filter(program, step, generated_filter_order());
  const auto own = [&program, &step, capability](int strip) {
    return kernel_recipe(conv_kernel(program, step, std::get<graph::Conv>(step.work), strip),
                         capability);
  };
  const auto recipe = [own](const std::string& name, int /*items*/) -> std::optional<Recipe> {
    for (int strip = 1; strip <= longest_strip; ++strip) {
      if (name == strip_name(strip)) return own(strip);
    }
    return std::nullopt;
  };
  const auto shortlists = [width = step.output.shape[3]](std::span<const int> buckets) {
    Shortlists lists;
    for (const int items : buckets) {
      for (const int most : {1, 2, longest_strip}) {
        lists[items].push_back(
            strip_name(static_cast<int>(divide_up(width, divide_up(width, most)))));
      }
    }
    return lists;
  };
  return {own(1).key, shortlists, recipe};
}

}  // namespace framewell::cuda
