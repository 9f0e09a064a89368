#include "cuda/ops/tiled/recipe.hpp"

#include <algorithm>

#include "core/shape.hpp"
#include "cuda/ops/kernel_prelude.hpp"
#include "cuda/ops/machine_code.hpp"
#include "cuda/ops/tiled/source.hpp"

namespace framewell::cuda::tiled {
namespace {

class TiledPlan final : public Plan {
 public:
  TiledPlan(std::string code, const Layer& layer, const Tiling& tiling, const Hardware& hardware)
      : layer_(layer),
        tiling_(tiling),
        processors_(hardware.processors),
        code_(std::move(code), hardware.capability, tiling.threads(),
              static_cast<int>(Footprint(layer, tiling, hardware).shared_bytes)) {}

  std::string name() const override { return tiling_.name(); }
  std::string save() const override { return code_.bytes(); }

  /// No more blocks than run at once: each keeps its filter and goes on to further tiles.
  void enqueue(const Launch& launch) const override {
    const std::int64_t columns = divide_up(layer_.outputs, tiling_.outputs);
    const std::int64_t room = std::int64_t{processors_} * code_.blocks_per_processor() / columns;
    const std::int64_t rows =
        std::clamp<std::int64_t>(room, 1, count_tiles(layer_, tiling_, launch.items));
    code_.enqueue(launch, dim3(static_cast<unsigned>(rows), static_cast<unsigned>(columns)));
  }

 private:
  Layer layer_;
  Tiling tiling_;
  int processors_;
  MachineCode code_;
};

}  // namespace

Recipe recipe(const graph::Program& program, const graph::Step& step, const Layer& layer,
              const Tiling& tiling, const Hardware& hardware) {
  KernelSource source = write_source(program, step, layer, tiling, hardware);
  const auto restore = [=](Libraries& /*unused*/, const std::string& code) {
    return Plans{std::make_shared<TiledPlan>(code, layer, tiling, hardware)};
  };
  const auto build = [=, text = source.text](Libraries& libraries) {
    return restore(libraries, compile_kernel(text, hardware.capability));
  };
  return {std::string(kernel_prelude) + source.text, std::move(source.operands), build, restore,
          layer.images};
}

}  // namespace framewell::cuda::tiled
