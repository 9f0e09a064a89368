#include "core/shape.hpp"
#include "graph/passes/passes.hpp"

namespace framewell::graph {

void erase_steps(Program& program, const std::vector<bool>& erased) {
  std::vector<Step> kept;
  for (std::size_t index = 0; index < erased.size(); ++index) {
    if (!erased[index]) kept.push_back(std::move(program.steps[index]));
  }
  program.steps = std::move(kept);
}

void drop_unread_steps(Program& program) {
  std::vector<bool> read(program.buffers.size(), false);
  for (const View& output : program.outputs) read[output.buffer] = true;
  std::vector<bool> unread(program.steps.size(), false);
  for (std::size_t index = program.steps.size(); index-- > 0;) {
    const Step& step = program.steps[index];
    unread[index] = !read[step.output.buffer] || element_count(step.output.shape) == 0;
    if (unread[index]) continue;
    for (const View& view : reads_of(step)) read[view.buffer] = true;
  }
  erase_steps(program, unread);
}

}  // namespace framewell::graph
