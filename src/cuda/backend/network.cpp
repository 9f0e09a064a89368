#include "cuda/backend/network.hpp"

#include <utility>

#include "core/fail.hpp"
#include "cuda/backend/scans.hpp"
#include "cuda/backend/tuner.hpp"
#include "graph/lower.hpp"

namespace framewell::cuda {
namespace {

graph::Program lowered(const Compilation& compilation) {
  if (compilation.lowered && compilation.precise.empty() && !compilation.lowered->outputs.empty()) {
    return std::exchange(*compilation.lowered, {});
  }
  return graph::lower(*compilation.graph, compilation.inputs, compilation.precision,
                      compilation.precise);
}

/// A kernel is loaded at its first launch, for which no slot should have to wait.
void load_kernels(const Network& network) {
  const Arena arena(network);
  for (const auto& bucket : network.operations.buckets) arena.enqueue(bucket.first);
  arena.stream().finish();
}

}  // namespace

int Network::bucket_for(std::int64_t items) const {
  if (items > max_items()) {
    fail(ErrorCode::internal, "a batch of {} is past the largest, {}", items, max_items());
  }
  return operations.buckets.lower_bound(static_cast<int>(items))->first;
}

Holdings Network::holdings() const {
  Holdings all;
  for (const auto& constant : weights) {
    if (constant) all[constant.get()] = constant->size();
  }
  // The driver and the libraries do not say what a plan takes.
  constexpr std::int64_t plan_bytes = 64 << 10;
  for (const auto& bucket : operations.buckets) {
    for (const Operation& operation : bucket.second)
      all[operation.plans->front().get()] = plan_bytes;
  }
  return all;
}

Network compile_network(const std::shared_ptr<Gpu>& gpu,
                        const std::shared_ptr<LibraryPool>& libraries,
                        const Compilation& compilation, const Log& log) {
  auto since = Clock::now();
  const auto lap = [&] {
    const auto start = std::exchange(since, Clock::now());
    return milliseconds(since - start);
  };
  Network network{compilation.name, gpu, libraries, lowered(compilation)};
  for (const TensorInfo& output : compilation.graph->outputs)
    network.output_names.push_back(output.name);
  graph::Program& program = network.program;
  optimize(program);
  const double lowering = lap();
  Commons& commons = *compilation.commons;
  Workshop workshop(*gpu, *libraries, commons, compilation.cache, log);
  network.operations = plan_operations(*gpu, workshop, program, compilation.buckets, log);
  const double planning = lap();
  network.weights = upload_weights(*gpu, network.name, commons, program, network.operations);
  network.memory = plan_memory(program, network.max_items());
  const double uploading = lap();
  {
    // Shapes that were timed at once would disturb each other's figures.
    const auto tuning = commons.share<Turns>("tuning", [] { return std::make_shared<Turns>(); });
    const std::lock_guard turn(*tuning);
    tune(network, Arena(network), workshop, log);
  }
  add_scans(network, workshop, log);
  workshop.save();
  if (compilation.beside_traffic) load_kernels(network);
  log.info(
      "{}: {} steps; lowered in {:.0f} ms, planned in {:.0f}, uploaded in {:.0f}, tuned in {:.0f}",
      network.name, program.steps.size(), lowering, planning, uploading, lap());
  return network;
}

}  // namespace framewell::cuda
