#include <algorithm>
#include <optional>

#include "core/shape.hpp"
#include "graph/passes/passes.hpp"
#include "graph/passes/relocation.hpp"

namespace framewell::graph {
namespace {

std::optional<Relocation> relocation_for(const Program& program, const Step& step) {
  const auto* map = std::get_if<Map>(&step.work);
  const View* source = map != nullptr ? map->expr.plain_view() : nullptr;
  if (source == nullptr) return {};
  const Buffer& from = program.buffer(*source);
  const View& target = step.output;
  const AxisOrder order = order_of(*source);
  const View whole{source->buffer, 0, source->shape, strides_for(source->shape, order)};
  if (from.storage != Storage::activation || from.type != program.buffer(target).type ||
      source->buffer == target.buffer || element_count(source->shape) != from.elements ||
      !same_elements(*source, whole)) {
    return {};
  }

  Relocation relocation{target.buffer, target.offset, from.elements, from.elements};
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    if (whole.shape[*axis] == 1 || target.strides[*axis] == whole.strides[*axis]) continue;
    relocation.row = whole.strides[*axis];
    relocation.pitch = target.strides[*axis];
    break;
  }
  // Rows of one element would turn the producers' whole vectors into scattered stores.
  if (relocation.row == 1 && from.elements > 1) return {};
  const std::optional<View> moved = relocation.apply(*source);
  return moved && same_elements(*moved, target) ? std::optional(relocation) : std::nullopt;
}

}  // namespace

void elide_copies(Program& program) {
  std::vector<Step>& steps = program.steps;
  std::vector<std::vector<std::size_t>> touching(program.buffers.size());
  for (std::size_t index = 0; index < steps.size(); ++index) {
    touching[steps[index].output.buffer].push_back(index);
    for (const View& view : reads_of(steps[index])) touching[view.buffer].push_back(index);
  }

  std::vector<bool> elided(steps.size(), false);
  for (std::size_t copy = 0; copy < steps.size(); ++copy) {
    const std::optional<Relocation> relocation = relocation_for(program, steps[copy]);
    if (!relocation) continue;
    const int buffer = expr_of(steps[copy])->plain_view()->buffer;
    // One copy is little beside so many steps, which nested joins would move again and again.
    constexpr std::size_t most_affected = 512;
    if (touching[buffer].size() > most_affected) continue;
    const std::vector<std::size_t> affected = touching[buffer];
    std::vector<Step> changed;
    const bool possible = std::all_of(affected.begin(), affected.end(), [&](std::size_t index) {
      return relocate(program, changed.emplace_back(steps[index]), buffer, *relocation);
    });
    if (!possible) continue;
    for (std::size_t i = 0; i < affected.size(); ++i) {
      steps[affected[i]] = std::move(changed[i]);
      touching[relocation->buffer].push_back(affected[i]);
    }
    elided[copy] = true;
  }
  erase_steps(program, elided);
}

}  // namespace framewell::graph
