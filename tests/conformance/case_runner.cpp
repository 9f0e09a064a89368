// Runs many models in one process, since a CUDA context takes longer to make than a case to run.
// Each folder holds model.onnx, and inputs.onnx, whose weights are the inputs. It gets outputs.onnx
// in the same form, or error.txt.
#include <fstream>
#include <iostream>
#include <optional>

#include <framewell/runtime.hpp>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "graph/interpreter.hpp"
#include "graph/lower.hpp"
#include "graph/operators/registry.hpp"
#include "support/model_builder.hpp"

namespace framewell::test {
namespace {

namespace fs = std::filesystem;

std::vector<Tensor> interpreted(const graph::Graph& model, const NamedTensors& inputs,
                                Precision precision) {
  std::vector<Tensor> tensors;
  std::vector<Shape> shapes;
  shapes.reserve(model.inputs.size());
  for (const TensorInfo& input : model.inputs) {
    shapes.push_back(tensors.emplace_back(inputs.at(input.name)).shape());
  }
  graph::Program program = lower(model, shapes, precision);
  optimize(program);
  return interpret(program, {tensors}).front();
}

std::vector<Tensor> inferred(const Runtime& runtime, const graph::Graph& model,
                             const NamedTensors& inputs, Precision precision) {
  const Engine engine = runtime.load(model.path, {.max_batch = 1, .precision = precision});
  const Result result = engine.infer(inputs);
  std::vector<Tensor> outputs;
  outputs.reserve(model.outputs.size());
  for (const TensorInfo& output : model.outputs) outputs.push_back(result.outputs.at(output.name));
  return outputs;
}

void run_folder(const fs::path& folder, const std::optional<Runtime>& runtime,
                Precision precision) {
  try {
    const graph::Graph model = graph::import_onnx(folder / "model.onnx");
    const NamedTensors inputs = graph::import_onnx(folder / "inputs.onnx").constants;
    ModelBuilder answer;
    for (const Tensor& tensor : runtime ? inferred(*runtime, model, inputs, precision)
                                        : interpreted(model, inputs, precision)) {
      answer.output(std::to_string(answer.graph().outputs.size()), answer.constant(tensor));
    }
    answer.save(folder / "outputs.onnx");
  } catch (...) {
    const Error error = current_error();
    std::ofstream(folder / "error.txt") << to_string(error.code()) << ": " << error.what();
  }
}

}  // namespace
}  // namespace framewell::test

int main(int count, char** words) {
  using namespace framewell;
  const std::vector<std::string> args(words + 1, words + count);
  if (args == std::vector<std::string>{"operators"}) {
    for (const auto& entry : graph::all_operators()) std::cout << entry.first << '\n';
    return 0;
  }
  if (args.size() < 2) {
    std::cerr << "Usage: case_runner interpreter|cuda float16|float32 FOLDER..., or operators\n";
    return 2;
  }
  try {
    std::optional<Runtime> runtime;
    if (args[0] != "interpreter") runtime.emplace(RuntimeOptions{.devices = args[0]});
    const Precision precision = args[1] == "float16" ? Precision::float16 : Precision::float32;
    parallel_for(args.size() - 2,
                 [&](std::size_t index) { test::run_folder(args[index + 2], runtime, precision); });
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
