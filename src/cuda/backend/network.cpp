#include "cuda/backend/network.hpp"

#include <utility>

#include "core/fail.hpp"
#include "cuda/backend/tuner.hpp"
#include "graph/lower.hpp"

namespace framewell::cuda {

int Network::bucket_for(std::int64_t items) const {
  if (items > max_items()) {
    fail(ErrorCode::internal, "a batch of {} is past the largest, {}", items, max_items());
  }
  return operations.buckets.lower_bound(static_cast<int>(items))->first;
}

Network compile_network(const std::shared_ptr<Gpu>& gpu,
                        const std::shared_ptr<LibraryPool>& libraries,
                        const Compilation& compilation, const Log& log) {
  auto since = Clock::now();
  const auto lap = [&] {
    const auto start = std::exchange(since, Clock::now());
    return milliseconds(since - start);
  };
  Network network{compilation.name, gpu, libraries,
                  graph::lower(*compilation.graph, compilation.inputs, compilation.precision)};
  for (const TensorInfo& output : compilation.graph->outputs)
    network.output_names.push_back(output.name);
  graph::Program& program = network.program;
  optimize(program);
  const double lowering = lap();
  Workshop workshop(*gpu, *libraries, compilation.cache, log);
  network.operations = plan_operations(*gpu, workshop, program, compilation.buckets, log);
  const double planning = lap();
  network.weights = upload_weights(*gpu, network.name, program, network.operations);
  network.memory = plan_memory(program, network.max_items());
  const double uploading = lap();
  tune(network, Arena(network), workshop, log);
  workshop.save();
  log.info(
      "{}: {} steps; lowered in {:.0f} ms, planned in {:.0f}, uploaded in {:.0f}, tuned in {:.0f}",
      network.name, program.steps.size(), lowering, planning, uploading, lap());
  return network;
}

}  // namespace framewell::cuda
