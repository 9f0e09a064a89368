#include "graph/passes/relocation.hpp"

namespace framewell::graph {

std::optional<View> Relocation::apply(View view) const {
  std::int64_t low = view.offset % row;
  std::int64_t high = low;
  view.buffer = buffer;
  view.offset = offset + view.offset / row * pitch + low;
  for (int axis = 0; axis < view.rank(); ++axis) {
    std::int64_t& stride = view.strides[axis];
    if (stride % row == 0) {
      stride = stride / row * pitch;
    } else {
      (stride < 0 ? low : high) += (view.shape[axis] - 1) * stride;
    }
  }
  return low >= 0 && high < row ? std::optional(view) : std::nullopt;
}

bool relocate(const Program& program, Step& step, int buffer, const Relocation& relocation) {
  const Buffer& target = program.buffers[relocation.buffer];
  const auto* conv = std::get_if<Conv>(&step.work);
  bool possible = true;
  const auto move = [&](View& view) {
    if (view.buffer != buffer) return;
    const std::optional<View> moved = relocation.apply(view);
    possible = possible && moved;
    if (!possible) return;
    if (std::holds_alternative<MatMul>(step.work)) {
      possible = target.elements == program.buffers[buffer].elements;
    } else if (conv != nullptr && conv->groups == 1 &&
               (&view == &conv->input || &view == &step.output)) {
      possible = suits_tensor_cores(*moved, target.item_stride());
    }
    view = *moved;
  };
  move(step.output);
  for_each_read(step, move);
  return possible;
}

}  // namespace framewell::graph
