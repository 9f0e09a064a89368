#include <algorithm>

#include "cli/commands.hpp"
#include "cli/input_files.hpp"
#include "cli/io/file_names.hpp"
#include "cli/io/npy.hpp"
#include "cli/io/output.hpp"
#include "cli/io/text.hpp"
#include "cli/load.hpp"
#include "cli/model_inputs.hpp"
#include "text/json.hpp"

namespace framewell::cli {
namespace {

// Each further batch size costs more to warm up than it could save on one request.
constexpr std::int64_t largest_default_batch = 32;

using Paths = std::map<std::string, std::filesystem::path>;

int batch_for(const NamedTensors& inputs, const ModelInfo& info) {
  std::int64_t items = 1;
  for (const TensorInfo& input : info.inputs) {
    const Shape& shape = inputs.at(input.name).shape();
    if (shape.empty() || input.shape.empty()) continue;
    items = std::max(items, shape[0] / std::max<std::int64_t>(input.shape[0], 1));
  }
  return static_cast<int>(std::min(items, largest_default_batch));
}

Paths output_paths(const NamedTensors& outputs, const std::filesystem::path& folder,
                   const FileSet& kept) {
  const auto path_for = [&](const std::string& stem) { return folder / (stem + ".npy"); };
  const auto forbidden = [&](const std::string& stem) { return kept.contains(path_for(stem)); };
  UniqueNames unique;
  Paths paths;
  // Names that need no change choose first, so that they keep their own.
  for (const bool unchanged : {true, false}) {
    for (const auto& [name, tensor] : outputs) {
      const std::string stem = safe_name(name);
      if ((stem == name) == unchanged) paths[name] = path_for(unique.claim(stem, forbidden));
    }
  }
  return paths;
}

std::string report(const Result& result, const Paths& paths, const EngineStats& stats, bool json) {
  if (!json) {
    std::string text;
    for (const auto& [name, tensor] : result.outputs) {
      text += printable(fmt::format("{}: {} {} in {}", name, to_string(tensor.type()),
                                    shape_text(tensor.shape()), paths.at(name).string()));
      text += '\n';
    }
    return text;
  }
  const auto output_json = [&](const auto& output) {
    return Json::object({{"name", output.first},
                         {"type", to_string(output.second.type())},
                         {"shape", Json::array(output.second.shape())},
                         {"file", paths.at(output.first).string()}});
  };
  return Json::object({{"device", stats.device},
                       {"backend", stats.backend},
                       {"max_batch", stats.max_batch},
                       {"outputs", Json::array(result.outputs, output_json)}})
      .line();
}

}  // namespace

ExitStatus infer_command(const InferOptions& options, Console& console) {
  ModelOptions model = options.model;
  const ModelInfo info = inspect(options.model_path, model);
  FileSet kept;
  kept.add(options.model_path);
  const InputFiles files = input_files(options.inputs, info);
  for (const TensorInfo& input : info.inputs) {
    if (files.contains(input.name)) continue;
    refuse("the model needs the input '{0}' ({1} {2}); add --input {0}=FILE.npy", input.name,
           to_string(input.type), shape_text(input.shape));
  }
  const NamedTensors inputs = read_inputs(files, info);
  for (const auto& [name, tensor] : inputs) {
    model.shapes[name] = shape_to_load(input_named(info, name, "--input"), tensor.shape());
    kept.add(files.at(name));
  }
  model.max_batch = options.max_batch.value_or(batch_for(inputs, info));

  const Runtime runtime = start_runtime(options, console);
  const Engine engine = load_model(runtime, options.model_path, model, console);
  const Result result = engine.infer(inputs);

  make_folder(options.out);
  const Paths paths = output_paths(result.outputs, options.out, kept);
  for (const auto& [name, tensor] : result.outputs) write_npy(paths.at(name), tensor);
  if (options.json || !options.quiet()) {
    Output().write(report(result, paths, engine.stats(), options.json));
  }
  return ExitStatus::done;
}

}  // namespace framewell::cli
