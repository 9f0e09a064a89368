#include "cli/load.hpp"

#include <fmt/core.h>

#include "cli/io/text.hpp"

namespace framewell::cli {

Runtime start_runtime(RuntimeOptions options, const std::vector<ModelOptions>& models,
                      Console& console) {
  // These cannot fall to the CPU, so the runtime must not announce that they will.
  for (const ModelOptions& model : models) {
    const bool needs_gpu =
        model.backend == "cuda" || model.provider == "cuda" || model.provider == "tensorrt";
    if (needs_gpu && options.devices == "auto") options.devices = "cuda";
  }
  options.log = [&console](LogLevel level, std::string_view text) { console.log(level, text); };
  return Runtime(options);
}

Runtime start_runtime(const CommonOptions& options, Console& console) {
  return start_runtime({.devices = options.device,
                        .log_level = options.log_level,
                        .pin_threads = options.pin_threads},
                       {options.model}, console);
}

void show_warmup(ModelOptions& options, Console& console) {
  options.on_warmup = [&console](const WarmupStep& step) {
    const bool sized = !step.shapes.empty();
    const std::string text = fmt::format(
        "Warming up, {} of {}: batch {}{} took {:.1f} ms at first, then {:.2f} ms", step.index + 1,
        step.count, step.batch, sized ? " of " + shape_text(step.shapes.at(0)) : "", step.first_ms,
        step.steady_ms);
    console.log(LogLevel::info, text);
    console.progress(text);
  };
}

Engine load_model(const Runtime& runtime, const std::filesystem::path& path, ModelOptions options,
                  Console& console) {
  show_warmup(options, console);
  console.progress("Loading the model");
  Engine engine = runtime.load(path, options);
  console.progress("");
  return engine;
}

}  // namespace framewell::cli
