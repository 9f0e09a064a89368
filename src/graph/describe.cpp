#include "graph/describe.hpp"

#include <fmt/core.h>

#include "core/shape.hpp"

namespace framewell::graph {

std::string describe(const Step& step) {
  constexpr std::array kinds{"map", "reduce", "pool", "conv", "matmul", "top", "rows", "attention"};
  std::string kind = kinds.at(step.work.index());
  if (const auto* map = std::get_if<Map>(&step.work); map && map->expr.plain_view()) kind = "copy";
  if (const auto* conv = std::get_if<Conv>(&step.work)) {
    kind += fmt::format(" {}x{} from {}", conv->window.size[0], conv->window.size[1],
                        conv->input.shape[1] / conv->groups);
  }
  if (const auto* product = std::get_if<MatMul>(&step.work)) {
    constexpr std::array curves{"", " relu", " gelu"};
    kind += fmt::format(" from {}{}{}{}", product->left.shape[2], product->bias ? " bias" : "",
                        product->residual ? " residual" : "",
                        curves.at(static_cast<std::size_t>(product->curve)));
  }
  return fmt::format("{} {} '{}'", kind, to_string(step.output.shape), step.name);
}

}  // namespace framewell::graph
