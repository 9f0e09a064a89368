#include "cuda/backend/scans.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/elements.hpp"
#include "cuda/backend/arena.hpp"
#include "cuda/ops/kernel.hpp"
#include "cuda/runtime/requirements.hpp"
#include "graph/describe.hpp"

namespace framewell::cuda {
namespace {

/// What an activation can turn into a number.
enum class Hides { nothing, perhaps_nan, infinity };

Hides what_it_hides(const graph::Step& step) {
  using graph::Op;
  if (const auto* product = std::get_if<graph::MatMul>(&step.work)) {
    return product->curve == graph::MatMul::Curve::relu ? Hides::perhaps_nan : Hides::nothing;
  }
  Hides hides = Hides::nothing;
  for (const graph::Term& term : std::get<graph::Conv>(step.work).epilogue.terms) {
    if (term.op == Op::maximum) hides = Hides::perhaps_nan;
    if (term.op == Op::minimum || term.op == Op::sigmoid || term.op == Op::tanh)
      return Hides::infinity;
  }
  return hides;
}

/// No library says what its ReLU makes of a NaN, so the plan is given one.
bool passes_nan_on(const Arena& arena, const graph::Step& step, const Operation& operation,
                   int items) {
  Stream& stream = arena.stream();
  std::uint16_t half = float_to_half(std::numeric_limits<float>::quiet_NaN());
  stream.copy(arena.address(reads_of(step).front()), &half, sizeof(half));
  arena.enqueue(operation, *operation.plans->front(), items);
  stream.copy(&half, arena.address(step.output), sizeof(half));
  stream.finish();
  return std::isnan(half_to_float(half));
}

Recipe scan_recipe(const Network& network, const graph::View& view) {
  KernelWriter writer(network.program, view, merged_loops(view.shape, order_of(view), {view}));
  writer.decode_thread(writer.loops());
  writer.evaluate(load(view, DataType::float16));
  const cudaDeviceProp& properties = network.gpu->properties();
  return kernel_recipe(writer.finish(), capability_of(properties));
}

}  // namespace

void add_scans(Network& network, Workshop& workshop, const Log& log) {
  const graph::Program& program = network.program;
  std::optional<Arena> arena;
  for (auto& [items, operations] : network.operations.buckets) {
    std::vector<graph::View> unwatched;
    for (std::size_t index = 0; index < operations.size(); ++index) {
      const graph::Step& step = program.steps[index];
      Operation& operation = operations[index];
      const auto seen = [&](const graph::View& view) {
        std::erase_if(unwatched, [&](const auto& written) { return same_elements(written, view); });
      };
      if (operation.plans->front()->is_generated()) {
        const auto* conv = std::get_if<graph::Conv>(&step.work);
        if (conv != nullptr && conv->window == graph::Window()) seen(conv->input);
        continue;
      }
      std::vector<graph::View> views;
      const Hides hides = what_it_hides(step);
      for (const graph::View& read : reads_of(step)) {
        const auto is_read = [&](const graph::View& written) { return may_overlap(written, read); };
        if (hides != Hides::nothing && std::ranges::any_of(unwatched, is_read))
          views.push_back(read);
      }
      // The probe writes to the first operand, which must not be a weight.
      if (!views.empty() && hides == Hides::perhaps_nan &&
          program.buffer(reads_of(step).front()).in_arena()) {
        if (!arena) arena.emplace(network);
        if (passes_nan_on(*arena, step, operation, items)) views.clear();
      }
      const graph::Buffer& written = program.buffer(step.output);
      if (written.type == DataType::float16) {
        unwatched.push_back(step.output);
        if (written.storage == graph::Storage::output) views.push_back(step.output);
      }
      for (const graph::View& view : views) {
        seen(view);
        operation.scans.push_back(workshop.order(scan_recipe(network, view)));
        log.debug("{}: batch {}: {} needs a scan for overflow", network.name, items,
                  describe(step));
      }
    }
  }
  workshop.build();
}

}  // namespace framewell::cuda
