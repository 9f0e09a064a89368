#include "cuda/ops/recipes.hpp"

#include "cuda/ops/attention.hpp"
#include "cuda/ops/generate.hpp"
#include "cuda/ops/kernel.hpp"
#include "cuda/ops/matmul.hpp"

namespace framewell::cuda {
namespace {

/// One of several kernels for a step, which saves which one it is.
class Alternative final : public Plan {
 public:
  Alternative(std::size_t index, std::shared_ptr<const Plan> plan)
      : index_(index), plan_(std::move(plan)) {}

  std::string name() const override { return fmt::format("{}, variant {}", plan_->name(), index_); }
  std::string save() const override { return static_cast<char>(index_) + plan_->save(); }
  void enqueue(const Launch& launch) const override { plan_->enqueue(launch); }

 private:
  std::size_t index_;
  std::shared_ptr<const Plan> plan_;
};

Recipe fastest_of(const std::vector<KernelSource>& sources, int capability) {
  Recipe result{.operands = sources.front().operands};
  std::vector<Recipe> recipes;
  for (const KernelSource& source : sources) {
    result.key += recipes.emplace_back(kernel_recipe(source, capability)).key;
  }
  result.build = [recipes](Libraries& libraries) {
    Plans plans;
    for (const Recipe& recipe : recipes) {
      plans.push_back(std::make_shared<Alternative>(plans.size(), recipe.build(libraries).at(0)));
    }
    return plans;
  };
  result.restore = [recipes](Libraries& libraries, const std::string& saved) {
    const std::size_t index = static_cast<unsigned char>(saved.at(0));
    const Plans plans = recipes.at(index).restore(libraries, saved.substr(1));
    return Plans{std::make_shared<Alternative>(index, plans.at(0))};
  };
  return result;
}

}  // namespace

Recipe recipe_for(const graph::Program& program, const graph::Step& step, int items,
                  int capability) {
  if (std::holds_alternative<graph::MatMul>(step.work)) return matmul_recipe(program, step, items);
  if (std::holds_alternative<graph::Attention>(step.work)) {
    return fastest_of(attention_kernels(program, step, items, capability), capability);
  }
  return kernel_recipe(generate_kernel(program, step), capability);
}

}  // namespace framewell::cuda
