#include "graph/cost.hpp"

#include <algorithm>

#include "core/shape.hpp"
#include "graph/filter.hpp"

namespace framewell::graph {

Cost cost_of(const Program& program, const Step& step, int items) {
  Cost cost;
  std::vector<View> views = reads_of(step);
  views.push_back(step.output);
  for (auto view = views.begin(); view != views.end(); ++view) {
    if (std::find(views.begin(), view, *view) != view) continue;
    const Buffer& buffer = program.buffer(*view);
    cost.bytes += std::min(footprint(*view), buffer.elements) * size_of(buffer.type) *
                  (buffer.in_arena() ? items : 1);
  }

  const std::int64_t results = element_count(step.output.shape) * items;
  if (std::holds_alternative<Conv>(step.work)) {
    const std::int64_t weights = element_count(filter_shape(step));
    cost.type = program.buffer(step.output).type;
    cost.bytes += weights * size_of(cost.type);
    cost.flops = 2 * results * (weights / step.output.shape[1]);
  } else if (const auto* product = std::get_if<MatMul>(&step.work)) {
    cost.type = program.buffer(product->left).type;
    cost.flops = 2 * results * product->left.shape.back();
  } else if (const auto* attention = std::get_if<Attention>(&step.work)) {
    const std::int64_t scores = results / step.output.shape[3] * attention->key.shape[2];
    cost.flops = 2 * scores * (attention->key.shape[3] + attention->value.shape[3]);
  }
  return cost;
}

}  // namespace framewell::graph
