#include "engine/check/check_model.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "engine/check/inputs.hpp"
#include "engine/check/search.hpp"
#include "engine/overflow/guard.hpp"

namespace framewell {
namespace {

double tolerance_of(const CheckOptions& options) {
  const bool narrow = options.model.precision == Precision::float16;
  const double tolerance = options.tolerance.value_or(narrow ? 1e-2 : 1e-3);
  if (!std::isfinite(tolerance) || tolerance <= 0) {
    fail(ErrorCode::invalid_argument, "the tolerance must be above 0, but {} was given", tolerance);
  }
  return tolerance;
}

Model model_to_check(const std::filesystem::path& path, const CheckOptions& options) {
  if (options.model.backend == "onnxruntime" || !options.model.provider.empty()) {
    fail(ErrorCode::invalid_argument, "only the cuda back end can be checked");
  }
  ModelOptions reading = options.model;
  reading.max_batch = options.batch;
  for (const auto& [name, tensor] : options.inputs) reading.shapes[name] = tensor.shape();
  Model model = read_model(path, reading);
  if (model.not_cuda) {
    fail(model.not_cuda->code(), "{} cannot run on the GPU: {}", model.info.name,
         model.not_cuda->what());
  }
  return model;
}

/// A full batch of one item. The last one's results show the most of what an index can get wrong.
NamedTensors run_batch_of(Backend& backend, Compilation compilation, const graph::Graph& graph,
                          const NamedTensors& tensors) {
  Transfer transfer(backend.device(), compilation.name);
  compilation.graph = std::make_shared<const graph::Graph>(graph);
  TensorJob job;
  for (const TensorInfo& input : graph.inputs) {
    const Tensor& tensor = tensors.at(input.name);
    compilation.inputs.push_back(tensor.shape());
    job.inputs.push_back(transfer.to_device(tensor, Loan::for_this_call));
  }
  std::vector<Result> results(compilation.buckets.back());
  std::vector<TensorJob> jobs(results.size(), job);
  for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i].result = &results[i];

  // The first run launches its kernels one by one, and only the second is a graph's.
  const std::unique_ptr<Executable> executable = backend.compile(compilation);
  for (int run = 0; run < 2; ++run) executable->slot(0).run(jobs);
  return std::move(results.back().outputs);
}

}  // namespace

CheckReport check_model(const std::filesystem::path& path, const CheckOptions& options,
                        const Hardware& hardware, const Log& log) {
  const Accelerator& gpu = hardware.gpus.front();
  CheckReport report{.device = gpu.device->name(), .tolerance = tolerance_of(options)};
  const Model model = model_to_check(path, options);
  NamedTensors inputs = inputs_to_check(model, options);

  const Compilation common{.name = model.info.name,
                           .buckets = {options.batch},
                           .slots = 1,
                           .precision = options.model.precision,
                           .cuda_graphs = options.model.cuda_graphs,
                           .cache = options.model.cache ? os::cache_folder() : ""};
  const auto findings = std::make_shared<Findings>(model, options.model, log);
  const std::shared_ptr<Backend> guarded = guard_against_overflow(gpu.cuda, findings, log);
  const auto run = [&](const graph::Graph& graph, const NamedTensors& tensors) {
    if (&graph == model.graph.get()) return run_batch_of(*guarded, common, graph, tensors);
    // A part runs as it did within the whole, and what it overflows is no finding about the model.
    return run_batch_of(*gpu.cuda, widened(common, findings->current()), graph, tensors);
  };

  const bool head_fits = model.canvases && inputs.at(model.graph->inputs[0].name).shape() ==
                                               model.canvases->all()[0][0];
  const Comparison comparison(*model.graph, std::move(inputs),
                              head_fits && model.vision ? model.vision->head : HeadSpec{}, run);
  report.outputs = comparison.output_errors();
  report.float32_layers = findings->layers();
  const double error = largest_error(report.outputs);
  report.agrees = error <= report.tolerance;
  if (!report.agrees) {
    report.first_difference = find_first_difference(comparison, error, report.tolerance, log);
  }
  return report;
}

CheckReport check(const std::filesystem::path& model, const CheckOptions& options) {
  const std::string& devices = options.runtime.devices;
  if (devices == "cpu") {
    fail(ErrorCode::invalid_argument,
         "a check compares a GPU with ONNX Runtime on the CPU, but the device is cpu");
  }
  const Log log(options.runtime.log, options.runtime.log_level);
  const Hardware hardware =
      open_hardware(devices == "auto" ? "cuda" : devices, std::make_shared<Ledger>(), log);
  return check_model(model, options, hardware, log);
}

}  // namespace framewell
