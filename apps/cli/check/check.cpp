#include <framewell/check.hpp>

#include "cli/check/verdict.hpp"
#include "cli/commands.hpp"
#include "cli/input_files.hpp"
#include "cli/io/output.hpp"

namespace framewell::cli {
namespace {

Frame first_frame(const std::string& source, RuntimeOptions on_cpu) {
  on_cpu.devices = "cpu";
  const std::optional<SourceFrame> first = Runtime(on_cpu).open(source)->read();
  if (!first) fail(ErrorCode::unreadable_source, "{} holds no picture", redacted(source));
  return first->frame;
}

}  // namespace

ExitStatus check_command(const CheckCommandOptions& options, Console& console) {
  CheckOptions checking{
      .runtime = {.devices = options.device,
                  .log_level = options.log_level,
                  .log = [&](LogLevel level, std::string_view text) { console.log(level, text); }},
      .model = options.model,
      .batch = options.batch,
      .tolerance = options.tolerance};
  const ModelInfo info = inspect(options.model_path, options.model);
  Subject subject{info.name, "noise", options.model.precision, options.batch};
  checking.inputs = read_inputs(input_files(options.inputs, info), info);
  if (!checking.inputs.empty()) subject.input = "the given tensors";
  if (!options.image.empty()) {
    checking.frame = first_frame(options.image, checking.runtime);
    subject.input = redacted(options.image);
  }

  console.progress("Checking");
  const CheckReport report = check(options.model_path, checking);
  console.progress("");
  Output().write(options.json ? verdict_json(subject, report).line()
                              : verdict_text(subject, report));
  return report.agrees ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace framewell::cli
