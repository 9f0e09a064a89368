#include <algorithm>

#include "core/shape.hpp"
#include "cuda/backend/tuner.hpp"
#include "cuda/ops/recipes.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/requirements.hpp"
#include "graph/cost.hpp"
#include "graph/describe.hpp"

namespace framewell::cuda {
namespace {

/// In a microsecond.
struct Rates {
  double bytes = 0;
  double flops = 0;
};

/// Of a copy that is too large for the caches, and of a large product on cuBLAS.
Rates measure_rates(const Network& network, Stream& stream, DataType type) {
  Gpu& gpu = *network.gpu;
  constexpr std::int64_t side = 4096;
  constexpr std::int64_t half = std::int64_t{192} << 20;
  const Buffer memory = gpu.allocate(2 * half, {network.name, MemoryPurpose::workspace});
  check(cudaMemsetAsync(memory.data(), 0x2D, memory.size(), native(stream)), "filling a buffer");
  const double copying =
      microseconds(gpu, stream, [&] { stream.copy(memory.data() + half, memory.data(), half); });

  graph::Program program;
  std::vector<graph::View> matrices;
  std::vector<void*> addresses;
  for (int index = 0; index < 3; ++index) {
    program.buffers.push_back({graph::Storage::activation, type, side * side, {}});
    matrices.push_back({index, 0, {1, side, side}, {side * side, side, 1}});
    addresses.push_back(memory.data() + index * side * side * size_of(type));
  }
  const graph::Step step{"", matrices[0], graph::MatMul{matrices[1], matrices[2]}};
  const std::shared_ptr<Libraries> libraries = network.libraries->borrow();
  const int capability = capability_of(gpu.properties());
  const auto plan = recipe_for(program, step, 1, capability).build(*libraries).at(0);
  const double multiplying = microseconds(gpu, stream, [&] {
    plan->enqueue({native(stream), 1, addresses, libraries.get(), memory.data() + half});
  });
  return {2.0 * half / copying, static_cast<double>(cost_of(program, step, 1).flops) / multiplying};
}

}  // namespace

std::vector<LayerTime> profile(const Network& network, const Arena& arena, int items) {
  const graph::Program& program = network.program;
  const int bucket = network.bucket_for(items);
  std::map<DataType, Rates> rates;
  std::vector<LayerTime> layers;
  for (const Operation& operation : network.operations.buckets.at(bucket)) {
    const graph::Step& step = program.steps[layers.size()];
    const graph::Cost cost = cost_of(program, step, bucket);
    const auto [rate, first] = rates.try_emplace(cost.type);
    if (first) rate->second = measure_rates(network, arena.stream(), cost.type);
    const Plan& plan = *operation.plans->front();
    const std::string text = describe(step);
    layers.push_back({step.name, text.substr(0, text.find(" '")), plan.name(),
                      microseconds(network, arena, operation, plan, bucket),
                      std::max(static_cast<double>(cost.bytes) / rate->second.bytes,
                               static_cast<double>(cost.flops) / rate->second.flops),
                      cost.bytes, cost.flops});
  }
  return layers;
}

}  // namespace framewell::cuda
