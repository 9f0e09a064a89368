#include "cuda/ops/quick_formulas.hpp"

#include <fmt/core.h>

#include "cuda/ops/formulas.hpp"

namespace framewell::cuda {

std::string quick_formula(const graph::Term& term, const std::vector<std::string>& args) {
  if (term.type != DataType::float32) return formula(term, args);
  switch (term.op) {
    case graph::Op::silu:
      return fmt::format("quick_silu({})", args[0]);
    case graph::Op::minimum:
      return fmt::format("quick_least({}, {})", args[0], args[1]);
    case graph::Op::maximum:
      return fmt::format("quick_most({}, {})", args[0], args[1]);
    case graph::Op::divide:
      return fmt::format("__fdividef({}, {})", args[0], args[1]);
    default:
      return formula(term, args);
  }
}

}  // namespace framewell::cuda
