#include "engine/interpreted/interpreted_gpu.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/elements.hpp"
#include "core/fail.hpp"
#include "graph/interpreter.hpp"
#include "graph/lower.hpp"

namespace framewell::test {
namespace {

/// Makes each float16 that is stored one more output.
void expose_halves(graph::Program& program) {
  for (const auto* steps : {&program.entries, &program.steps}) {
    for (const graph::Step& step : *steps) {
      graph::Buffer& buffer = program.buffers[step.output.buffer];
      if (buffer.type != DataType::float16) continue;
      buffer.storage = graph::Storage::output;
      program.outputs.push_back(step.output);
    }
  }
}

class InterpretedSlot final : public Slot {
 public:
  InterpretedSlot(const graph::Program& program, const std::vector<TensorInfo>& outputs)
      : program_(program), outputs_(outputs) {}

  void run(std::span<const FrameJob> /*jobs*/) override {
    fail(ErrorCode::unsupported, "the interpreter takes no frames");
  }

  void run(std::span<const TensorJob> jobs) override {
    overflowed_ = false;
    for (const TensorJob& job : jobs) {
      std::vector<Tensor> inputs;
      inputs.reserve(job.inputs.size());
      for (const DeviceTensor& input : job.inputs) inputs.push_back(input.tensor);
      const std::vector<Tensor> values = interpret(program_, {inputs}).front();
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (i < outputs_.size()) {
          job.result->outputs[outputs_[i].name] = values[i];
        } else {
          overflowed_ |= !std::ranges::all_of(elements_of<float>(values[i]),
                                              [](float value) { return std::isfinite(value); });
        }
      }
    }
  }

  bool overflowed() const override { return overflowed_; }

 private:
  const graph::Program& program_;
  const std::vector<TensorInfo>& outputs_;
  bool overflowed_ = false;
};

class InterpretedExecutable final : public Executable {
 public:
  InterpretedExecutable(graph::Program program, const Compilation& compilation)
      : program_(std::move(program)),
        outputs_(compilation.graph->outputs),
        max_items_(compilation.buckets.back()) {
    for (int i = 0; i < compilation.slots; ++i) slots_.emplace_back(program_, outputs_);
  }

  Slot& slot(int index) override { return slots_.at(index); }
  int max_items() const override { return max_items_; }
  std::int64_t captures() const override { return 0; }
  Holdings holdings() const override { return {}; }
  Tensor prepare(const Frame& /*frame*/, const Region& /*region*/) override { return {}; }

 private:
  graph::Program program_;
  std::vector<TensorInfo> outputs_;
  int max_items_;
  std::deque<InterpretedSlot> slots_;
};

}  // namespace

std::unique_ptr<Executable> InterpretedGpu::compile(const Compilation& compilation) {
  ++compilations;
  graph::Program program =
      lower(*compilation.graph, compilation.inputs, compilation.precision, compilation.precise);
  optimize(program);
  for (graph::Step& step : program.steps) spoil(step);
  expose_halves(program);
  return std::make_unique<InterpretedExecutable>(std::move(program), compilation);
}

}  // namespace framewell::test
