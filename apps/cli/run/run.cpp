#include "cli/run/run.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/run/process.hpp"
#include "cli/run/recorder.hpp"
#include "cli/run/signals.hpp"
#include "cli/run/summary.hpp"
#include "cli/run/supervise.hpp"
#include "cli/run/traffic.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {
namespace {

std::uint64_t open_files_for(const Plan& plan, const RunOptions& options) {
  const int each = 1 + (options.annotate.empty() ? 0 : 1) + (options.save_input.empty() ? 0 : 1) +
                   (plan.pipeline.clips.empty() ? 0 : 1);
  return each * plan.sources.size();
}

void warn_of_unasked_raw(const Plan& plan, const Pipeline& pipeline, Console& console) {
  for (const auto& [name, spec] : plan.pipeline.models) {
    const ModelInfo model = pipeline.engine(name).info();
    if (model.head != Head::raw || spec.options.head || model.metadata.contains("head")) continue;
    console.log(
        LogLevel::warning,
        fmt::format("no head decodes {}, so each line holds its raw outputs, with nothing to "
                    "threshold or draw; {} if that is what you want",
                    name, plan.file.empty() ? "pass --head raw" : "write head = \"raw\""));
  }
}

void add_health(Summary& summary, const Plan& plan, const Pipeline& pipeline,
                const Health& health) {
  for (const StageSpec& stage : plan.pipeline.stages) {
    const auto same = [&](const ModelSummary& model) { return model.name == stage.model; };
    if (std::any_of(summary.models.begin(), summary.models.end(), same)) continue;
    const ModelOptions& options = plan.pipeline.models.at(stage.model).options;
    const EngineStats engine = pipeline.engine(stage.model).stats();
    summary.models.push_back({stage.model, engine, record_of(health.models, stage.model).traffic,
                              options.ranges.empty() ? options.max_batch : engine.max_batch});
  }
  for (const PlannedSource& source : plan.sources)
    summary.cameras.push_back(record_of(health.cameras, source.spec.name));
}

}  // namespace

ExitStatus run_plan(const Plan& plan, const RunOptions& options, const Runtime& runtime,
                    double start_seconds, Console& console) {
  const Stopwatch loading;
  Scoreboard board(plan, console);
  Recorder recorder(plan, options, runtime, board, console);
  console.progress(plan.pipeline.models.size() == 1 ? "Loading the model" : "Loading the models");
  Pipeline pipeline(runtime, plan.pipeline, recorder.callbacks());
  console.progress("");
  const double load_seconds = start_seconds + loading.seconds();
  recorder.open(pipeline);
  warn_of_unasked_raw(plan, pipeline, console);

  catch_interrupts();
  const Stopwatch running;
  if (const auto cause = supervise(plan, options, runtime, pipeline, board, console)) {
    return exit_status(cause->code());
  }
  Summary summary{.tally = board.tally(),
                  .seconds = running.seconds(),
                  .load_seconds = load_seconds,
                  .interrupted = interrupted(),
                  .memory = runtime.memory()};
  const ExitStatus status = summary.tally.status();
  if (board.abandoned() || status == ExitStatus::bad_input) return status;
  recorder.close();
  add_health(summary, plan, pipeline, runtime.health());
  if (options.json) {
    console.print(summary_json(summary).line());
  } else if (!options.quiet()) {
    console.print(summary_text(summary));
  }
  return status;
}

ExitStatus run_command(const RunOptions& options, Console& console) {
  catch_hangups();
  catch_clip_requests();
  Plan plan = plan_run(options, console);
  allow_open_files(open_files_for(plan, options), "give fewer sources");
  const Stopwatch starting;
  const Runtime runtime = start_planned_runtime(plan, console);
  return run_plan(plan, options, runtime, starting.seconds(), console);
}

}  // namespace framewell::cli
