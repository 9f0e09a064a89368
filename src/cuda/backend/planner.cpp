#include "cuda/backend/planner.hpp"

#include <algorithm>
#include <numeric>

#include "core/shape.hpp"
#include "cuda/ops/convolution.hpp"
#include "cuda/ops/generate.hpp"
#include "cuda/ops/recipes.hpp"
#include "graph/describe.hpp"
#include "graph/filter.hpp"
#include "graph/passes/passes.hpp"

namespace framewell::cuda {
namespace {

using graph::Program;
using graph::Step;

/// The heuristic's first plan can take twice as long as the best of four, but each costs half a
/// second of a core to build. So only the bucket that runs under load gets all four.
std::optional<Recipe> cudnn_recipe(const Program& program, const Step& step, int items,
                                   std::span<const int> buckets) {
  return convolution_recipe(program, step, items, items == buckets.back() ? 4 : 2);
}

bool is_dense_convolution(const Step& step) {
  const auto* conv = std::get_if<graph::Conv>(&step.work);
  return conv != nullptr && conv->groups == 1;
}

/// For each step, whether it is a dense convolution that cuDNN cannot run in some bucket.
std::vector<bool> refused_by_cudnn(Workshop& workshop, const Program& program,
                                   std::span<const int> buckets) {
  std::vector<bool> refused(program.steps.size(), false);
  std::vector<std::pair<std::size_t, Operation>> ordered;
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    if (!is_dense_convolution(program.steps[index])) continue;
    for (const int items : buckets) {
      auto recipe = cudnn_recipe(program, program.steps[index], items, buckets);
      refused[index] = !recipe;
      if (recipe) ordered.emplace_back(index, workshop.order(std::move(*recipe)));
    }
  }
  workshop.build();
  for (const auto& [index, operation] : ordered) {
    if (operation.plans->empty()) refused[index] = true;
  }
  return refused;
}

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
  split_epilogues(program, refused_by_cudnn(workshop, program, buckets));
  const std::vector<bool> refused = refused_by_cudnn(workshop, program, buckets);

  const int capability = gpu.properties().major * 10 + gpu.properties().minor;
  Operations operations;
  for (const Step& entry : program.entries) {
    operations.entries.push_back(workshop.order(recipe_for(program, entry, 1, capability)));
  }
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    Step& step = program.steps[index];
    const bool on_cudnn = is_dense_convolution(step) && !refused[index];
    if (refused[index]) {
      log.warning("cuDNN has no plan for {}, so it runs on a slow kernel", describe(step));
    }
    if (std::holds_alternative<graph::Conv>(step.work)) {
      pack_filter(program, step, on_cudnn ? cudnn_filter_order() : generated_filter_order());
    }
    for (const int items : buckets) {
      std::vector<Operation>& list = operations.buckets[items];
      if (on_cudnn) {
        list.push_back(workshop.order(cudnn_recipe(program, step, items, buckets).value()));
      } else {
        list.push_back(workshop.order(recipe_for(program, step, items, capability)));
      }
    }
  }
  for (const int items : buckets) operations.buckets.try_emplace(items);
  operations.turns = find_branches(program);
  workshop.build();
  return operations;
}

}  // namespace framewell::cuda
