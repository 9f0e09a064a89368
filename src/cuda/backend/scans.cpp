#include "cuda/backend/scans.hpp"

#include <algorithm>

#include "cuda/ops/kernel.hpp"
#include "graph/describe.hpp"

namespace framewell::cuda {
namespace {

/// Whether its activation may turn an infinity or a NaN into a number, as a library's ReLU may.
bool clamps(const graph::Step& step) {
  if (const auto* product = std::get_if<graph::MatMul>(&step.work)) {
    return product->curve == graph::MatMul::Curve::relu;
  }
  const graph::Expr* expr = expr_of(step);
  return expr != nullptr && std::ranges::any_of(expr->terms, [](const graph::Term& term) {
           using graph::Op;
           return term.op == Op::maximum || term.op == Op::minimum || term.op == Op::sigmoid ||
                  term.op == Op::tanh;
         });
}

Recipe scan_recipe(const Network& network, const graph::View& view) {
  KernelWriter writer(network.program, view, merged_loops(view.shape, order_of(view), {view}));
  writer.decode_thread(writer.loops());
  writer.evaluate(load(view, DataType::float16));
  const cudaDeviceProp& properties = network.gpu->properties();
  return kernel_recipe(writer.finish(), properties.major * 10 + properties.minor);
}

}  // namespace

void add_scans(Network& network, Workshop& workshop, const Log& log) {
  const graph::Program& program = network.program;
  for (auto& [items, operations] : network.operations.buckets) {
    std::vector<graph::View> unwatched;
    for (std::size_t index = 0; index < operations.size(); ++index) {
      const graph::Step& step = program.steps[index];
      Operation& operation = operations[index];
      if (operation.plans->front()->raises_overflow()) continue;
      std::vector<graph::View> views;
      for (const graph::View& read : clamps(step) ? reads_of(step) : std::vector<graph::View>()) {
        const auto is_read = [&](const graph::View& written) { return may_overlap(written, read); };
        if (std::ranges::any_of(unwatched, is_read)) views.push_back(read);
      }
      const graph::Buffer& written = program.buffer(step.output);
      if (written.type == DataType::float16) {
        unwatched.push_back(step.output);
        if (written.storage == graph::Storage::output) views.push_back(step.output);
      }
      for (const graph::View& view : views) {
        operation.scans.push_back(workshop.order(scan_recipe(network, view)));
        log.debug("{}: batch {}: {} needs a scan for overflow", network.name, items,
                  describe(step));
      }
    }
  }
  workshop.build();
}

}  // namespace framewell::cuda
