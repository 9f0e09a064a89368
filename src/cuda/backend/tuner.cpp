#include "cuda/backend/tuner.hpp"

#include <algorithm>
#include <limits>

#include "core/fail.hpp"
#include "cuda/backend/head_start.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/timer.hpp"
#include "graph/describe.hpp"

namespace framewell::cuda {
namespace {

constexpr double forever = std::numeric_limits<double>::infinity();

/// Returns its time, which is for ever where it has no plan.
double keep_fastest(const Network& network, const Arena& arena, const Operation& operation,
                    int items) {
  double best = forever;
  Plans fastest;
  for (const auto& plan : *operation.plans) {
    const double time = microseconds(network, arena, operation, *plan, items);
    if (time >= best) continue;
    best = time;
    fastest = {plan};
  }
  // A lone plan may be running in another network that shares it.
  if (operation.plans->size() > 1) *operation.plans = fastest;
  return best;
}

std::string decide(const Network& network, const Arena& arena, const Contest& contest,
                   const Log& log) {
  double best = forever;
  std::string winner = contest.entrants.begin()->first;
  for (const auto& [name, operation] : contest.entrants) {
    const double time = keep_fastest(network, arena, operation, contest.items);
    log.debug("{}: batch {}: {} takes {:.1f} us by {}", network.name, contest.items,
              describe(network.program.steps[contest.step]), time, name);
    if (time >= best) continue;
    best = time;
    winner = name;
  }
  return winner;
}

}  // namespace

double microseconds(Gpu& gpu, Stream& stream, const std::function<void()>& enqueue) {
  constexpr int repeats = 6;
  Timer timer(gpu, 2);
  double best = forever;
  for (int round = 0; round < 3; ++round) {
    check(give_host_a_head_start(native(stream)), "timing a layer");
    timer.mark(stream, 0);
    for (int i = 0; i < repeats; ++i) enqueue();
    timer.mark(stream, 1);
    stream.finish();
    best = std::min(best, timer.milliseconds(0, 1) * 1000 / repeats);
  }
  return best;
}

double microseconds(const Network& network, const Arena& arena, const Operation& operation,
                    const Plan& plan, int items) {
  return microseconds(*network.gpu, arena.stream(), [&] { arena.enqueue(operation, plan, items); });
}

void tune(Network& network, const Arena& arena, Workshop& workshop, const Log& log) {
  Operations& all = network.operations;
  std::map<std::string, std::string> winners;
  for (const Contest& contest : all.contests) {
    const auto [winner, first] = winners.try_emplace(contest.key);
    if (first) {
      winner->second = decide(network, arena, contest, log);
      workshop.remember(contest.key, winner->second);
    }
    all.buckets.at(contest.items)[contest.step] = contest.entrants.at(winner->second);
  }
  all.contests.clear();

  for (const auto& [items, operations] : all.buckets) {
    for (std::size_t step = 0; step < operations.size(); ++step) {
      const Operation& operation = operations[step];
      if (operation.plans->empty()) {
        fail(ErrorCode::unsupported, "no library can run {}",
             describe(network.program.steps[step]));
      }
      if (operation.plans->size() > 1) keep_fastest(network, arena, operation, items);
    }
  }
  all.divide_workspace();
}

}  // namespace framewell::cuda
