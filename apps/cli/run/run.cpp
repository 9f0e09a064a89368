#include <sys/resource.h>

#include <algorithm>
#include <mutex>
#include <system_error>
#include <thread>

#include <framewell/limits.hpp>

#include "cli/commands.hpp"
#include "cli/io/output.hpp"
#include "cli/load.hpp"
#include "cli/run/frame_files.hpp"
#include "cli/run/interrupt.hpp"
#include "cli/run/source_worker.hpp"
#include "cli/run/summary.hpp"
#include "cli/run/window.hpp"
#include "cli/stopwatch.hpp"
#include "cli/values.hpp"

namespace framewell::cli {
namespace {

constexpr std::chrono::milliseconds progress_interval{200};

// For the standard streams, the model and the GPU's driver.
constexpr rlim_t other_open_files = 64;

// The usual soft limit of 1,024 descriptors is too few for as many sources.
void allow_open_files(const RunOptions& options) {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  const rlim_t each = 1 + (options.annotate.empty() ? 0 : 1) + (options.save_input.empty() ? 0 : 1);
  const rlim_t needed = other_open_files + each * options.sources.size();
  if (needed > limit.rlim_max) {
    fail(ErrorCode::limit_exceeded,
         "this run may need {} open files, and the system allows {}; raise `ulimit -n`, or give "
         "fewer sources",
         needed, limit.rlim_max);
  }
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

FileSet input_files(const RunOptions& options) {
  FileSet inputs;
  inputs.add(options.model_path);
  inputs.add(options.model.labels);
  for (const std::string& source : options.sources) inputs.add(source);
  return inputs;
}

Engine load_for_frames(const Runtime& runtime, const RunOptions& options, Console& console) {
  ModelOptions model = options.model;
  // Room for every window at once, so that no frame is refused.
  model.max_queue = batches_in_flight * limits::batch * 2 + least_window * limits::sources;
  Engine engine = load_model(runtime, options.model_path, model, console);
  if (!engine.info().head || !engine.info().input) refuse("{}", engine.info().why_no_frames);
  return engine;
}

void warn_of_unasked_raw(const ModelInfo& model, const RunOptions& options, Console& console) {
  if (model.head != Head::raw || options.model.head || model.metadata.contains("head")) return;
  console.log(LogLevel::warning,
              fmt::format("no head decodes {}, so each line holds its raw outputs, with nothing to "
                          "threshold or draw; pass --head raw if that is what you want",
                          model.name));
}

void run_sources(const RunContext& run, const Stopwatch& watch, Console& console) {
  const std::vector<std::string> names = output_names(run.options, run.kept);
  std::vector<std::jthread> threads;
  try {
    for (std::size_t index = 0; index < names.size(); ++index) {
      threads.emplace_back([&run, &names, index] { run_source(run, index, names[index]); });
    }
  } catch (const std::system_error& error) {
    return run.scoreboard.abandon(
        Error(ErrorCode::out_of_memory,
              fmt::format("cannot start a thread for each source: {}", error.what())));
  }
  while (!run.scoreboard.wait_for_end(progress_interval)) {
    console.progress(interrupted() ? "Finishing the frames in flight; Ctrl-C again ends at once"
                                   : progress_text(run.scoreboard.tally(), watch.seconds()));
  }
  console.progress("");
}

}  // namespace

ExitStatus run_command(const RunOptions& options, Console& console) {
  if (std::ssize(options.sources) > limits::sources) {
    fail(ErrorCode::limit_exceeded,
         "there are {} sources, and the limit is {}; a folder of images counts as one",
         options.sources.size(), limits::sources);
  }
  FileSet kept = input_files(options);
  const std::filesystem::path out = options.out == "-" ? "" : options.out;
  if (kept.contains(out) && std::filesystem::is_regular_file(out)) {
    refuse("--out {} would write over an input; name another file", out.string());
  }

  allow_open_files(options);
  const Stopwatch loading;
  const Runtime runtime = start_runtime(options, console);
  const Engine engine = load_for_frames(runtime, options, console);
  const double load_seconds = loading.seconds();
  RequestOptions request = options.request;
  request.classes = parse_classes(options.classes, engine.info().labels);

  if (!options.annotate.empty()) make_folder(options.annotate);
  if (!options.save_input.empty()) make_folder(options.save_input);
  Output output(out);
  kept.add(out);
  std::mutex output_mutex;
  const auto write_line = [&, on_terminal = output.is_terminal()](std::string_view line) {
    const std::lock_guard lock(output_mutex);
    if (!on_terminal) return output.write(line);
    console.above_progress([&] { output.write(line); });
    return true;
  };

  warn_of_unasked_raw(engine.info(), options, console);
  const ResultLines lines(*engine.info().head, engine.info().labels);
  Scoreboard scoreboard(options.sources, console);
  catch_interrupts();
  const Stopwatch running;
  run_sources({options, runtime, engine, request, lines, kept, scoreboard, write_line}, running,
              console);
  if (const std::optional<Error> cause = scoreboard.cause()) throw Error(*cause);

  const Summary summary{
      scoreboard.tally(),
      running.seconds(),
      load_seconds,
      interrupted(),
      engine.stats(),
      runtime.memory(),
      options.model.ranges.empty() ? options.model.max_batch : engine.stats().max_batch};
  const ExitStatus status = summary.tally.status();
  if (scoreboard.abandoned() || status == ExitStatus::bad_input) return status;
  output.close();
  if (options.json) {
    console.print(summary_json(summary).line());
  } else if (!options.quiet()) {
    console.print(summary_text(summary));
  }
  return status;
}

}  // namespace framewell::cli
