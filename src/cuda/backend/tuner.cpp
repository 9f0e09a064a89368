#include "cuda/backend/tuner.hpp"

#include <algorithm>
#include <limits>

#include "core/fail.hpp"
#include "cuda/backend/arena.hpp"
#include "cuda/runtime/replay.hpp"
#include "cuda/runtime/timer.hpp"
#include "graph/describe.hpp"

namespace framewell::cuda {
namespace {

/// Within a graph, as it will run: launching a small layer directly takes longer than the layer.
double microseconds(const Network& network, const Arena& arena, const Operation& operation,
                    const Plan& plan, int items) {
  constexpr int repeats = 4;
  Timer timer(*network.gpu, 2);
  const auto enqueue = [&] {
    timer.mark(arena.stream(), 0);
    for (int i = 0; i < repeats; ++i) arena.enqueue(operation, plan, items);
    timer.mark(arena.stream(), 1);
  };
  Replay replay(*network.gpu, arena.stream(), enqueue, true, network.name, {});
  double best = std::numeric_limits<double>::infinity();
  for (int round = 0; round < 3; ++round) {
    replay.launch();
    arena.stream().finish();
    best = std::min(best, timer.milliseconds(0, 1) * 1000 / repeats);
  }
  return best;
}

double keep_fastest(const Network& network, const Arena& arena, const Operation& operation,
                    int items) {
  double best = std::numeric_limits<double>::infinity();
  std::shared_ptr<const Plan> fastest;
  for (const auto& plan : *operation.plans) {
    const double time = microseconds(network, arena, operation, *plan, items);
    if (time >= best) continue;
    best = time;
    fastest = plan;
  }
  *operation.plans = {fastest};
  return best;
}

}  // namespace

void tune(Network& network, const Log& log) {
  const Arena arena(network);
  for (const auto& [items, operations] : network.operations.buckets) {
    std::map<const Plans*, double> times;
    for (std::size_t index = 0; index < operations.size(); ++index) {
      const Operation& operation = operations[index];
      const std::string step = describe(network.program.steps[index]);
      if (operation.plans->empty()) fail(ErrorCode::unsupported, "no library can run {}", step);
      const auto [time, first] = times.try_emplace(operation.plans.get());
      if (first) time->second = keep_fastest(network, arena, operation, items);
      log.debug("{}: batch {}: {:.1f} us: {} by {}", network.name, items, time->second, step,
                operation.plans->front()->name());
    }
  }
}

}  // namespace framewell::cuda
