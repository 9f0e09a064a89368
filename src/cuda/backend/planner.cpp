#include "cuda/backend/planner.hpp"

#include <algorithm>
#include <numeric>

#include "core/shape.hpp"
#include "cuda/backend/entrants.hpp"
#include "cuda/ops/convolution.hpp"
#include "cuda/ops/recipes.hpp"
#include "graph/describe.hpp"
#include "graph/filter.hpp"
#include "graph/passes/passes.hpp"

namespace framewell::cuda {
namespace {

using graph::Program;
using graph::Step;

class Planner {
 public:
  Planner(const Gpu& gpu, Workshop& workshop, Program& program, std::span<const int> buckets)
      : hardware_(tiled::Hardware::of(gpu.properties())),
        workshop_(workshop),
        program_(program),
        buckets_(buckets) {}

  Operations plan(const Log& log) {
    split_epilogues(program_, refused_by_cudnn());
    const std::vector<bool> refused = refused_by_cudnn();
    for (const Step& entry : program_.entries) operations_.entries.push_back(order(entry, 1));
    for (const int items : buckets_) operations_.buckets[items].resize(program_.steps.size());

    for (std::size_t index = 0; index < program_.steps.size(); ++index) {
      Step& step = program_.steps[index];
      if (!std::holds_alternative<graph::Conv>(step.work)) {
        for (const int items : buckets_) operations_.buckets[items][index] = order(step, items);
      } else if (can_be_tiled(program_, step, buckets_.back(), hardware_)) {
        enter(index, tensor_core_entrants(program_, step, buckets_.back(), hardware_));
      } else if (is_for_cudnn_alone(step) && !refused[index]) {
        pack_filter(program_, step, cudnn_filter_order());
        for (const int items : buckets_) {
          operations_.buckets[items][index] = workshop_.order(cudnn_recipe(step, items).value());
        }
      } else {
        if (refused[index]) {
          log.warning("cuDNN has no plan for {}, so it runs on a slow kernel", describe(step));
        }
        enter(index, plain_entrants(program_, step, hardware_.capability));
      }
    }
    operations_.turns = find_branches(program_);
    workshop_.build();
    return std::move(operations_);
  }

 private:
  Operation order(const Step& step, int items) {
    return workshop_.order(recipe_for(program_, step, items, hardware_.capability));
  }

  /// The heuristic's first plan can take twice as long as the best of four, but each costs half a
  /// second of a core to build. So only the bucket that runs under load gets all four.
  std::optional<Recipe> cudnn_recipe(const Step& step, int items) const {
    return convolution_recipe(program_, step, items, items == buckets_.back() ? 4 : 2);
  }

  bool is_for_cudnn_alone(const Step& step) const {
    const auto* conv = std::get_if<graph::Conv>(&step.work);
    return conv != nullptr && conv->groups == 1 &&
           !can_be_tiled(program_, step, buckets_.back(), hardware_);
  }

  /// For each step, whether it needs cuDNN, which cannot run it in some bucket.
  std::vector<bool> refused_by_cudnn() {
    std::vector<bool> refused(program_.steps.size(), false);
    std::vector<std::pair<std::size_t, Operation>> ordered;
    for (std::size_t index = 0; index < program_.steps.size(); ++index) {
      if (!is_for_cudnn_alone(program_.steps[index])) continue;
      for (const int items : buckets_) {
        auto recipe = cudnn_recipe(program_.steps[index], items);
        refused[index] = !recipe;
        if (recipe) ordered.emplace_back(index, workshop_.order(std::move(*recipe)));
      }
    }
    workshop_.build();
    for (const auto& [index, operation] : ordered) {
      if (operation.plans->empty()) refused[index] = true;
    }
    return refused;
  }

  /// Orders the winner that the cache recalls for each bucket, or else a contest.
  void enter(std::size_t step, const Entrants& entrants) {
    std::map<int, std::vector<std::string>> shortlists;
    for (const int items : buckets_) {
      Operation& operation = operations_.buckets[items][step];
      Contest contest{fmt::format("{} for {}", entrants.key, items), items, step, {}};
      const std::optional<std::string> winner = workshop_.recall(contest.key);
      if (auto recipe = winner ? entrants.recipe(*winner, items) : std::nullopt) {
        operation = workshop_.order(std::move(*recipe));
        continue;
      }
      if (shortlists.empty()) shortlists = entrants.shortlists(buckets_);
      for (const std::string& name : shortlists.at(items)) {
        if (auto recipe = entrants.recipe(name, items)) {
          contest.entrants[name] = workshop_.order(std::move(*recipe));
        }
      }
      operation = contest.entrants.begin()->second;
      operations_.contests.push_back(std::move(contest));
    }
  }

  tiled::Hardware hardware_;
  Workshop& workshop_;
  Program& program_;
  std::span<const int> buckets_;
  Operations operations_;
};

}  // namespace

std::int64_t Operations::workspace_bytes() const {
  std::int64_t most = 0;
  const auto cover = [&](const Operation& operation) {
    for (const auto& plan : *operation.plans) {
      most = std::max(most, operation.workspace_offset + plan->workspace_bytes());
    }
  };
  for (const auto& bucket : buckets)
    std::for_each(bucket.second.begin(), bucket.second.end(), cover);
  for (const Contest& contest : contests) {
    for (const auto& entrant : contest.entrants) cover(entrant.second);
  }
  return most;
}

void Operations::divide_workspace() {
  for (auto& [items, operations] : buckets) {
    std::array<std::int64_t, graph::most_lanes> needs{};
    for (std::size_t step = 0; step < turns.size(); ++step) {
      std::int64_t& need = needs[turns[step].lane];
      need = std::max(need, round_up(operations[step].plans->front()->workspace_bytes(), 256));
    }
    for (std::size_t step = 0; step < turns.size(); ++step) {
      operations[step].workspace_offset =
          std::reduce(needs.begin(), needs.begin() + turns[step].lane);
    }
  }
}

Operations plan_operations(const Gpu& gpu, Workshop& workshop, Program& program,
                           std::span<const int> buckets, const Log& log) {
  return Planner(gpu, workshop, program, buckets).plan(log);
}

}  // namespace framewell::cuda
