#include "cuda/ops/recipes.hpp"

#include "cuda/ops/generate.hpp"
#include "cuda/ops/kernel.hpp"
#include "cuda/ops/matmul.hpp"

namespace framewell::cuda {

Recipe recipe_for(const graph::Program& program, const graph::Step& step, int items,
                  int capability) {
  if (std::holds_alternative<graph::MatMul>(step.work)) return matmul_recipe(program, step, items);
  return kernel_recipe(generate_kernel(program, step), capability);
}

}  // namespace framewell::cuda
