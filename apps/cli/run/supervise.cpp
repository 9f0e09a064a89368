#include "cli/run/supervise.hpp"

#include "cli/run/health_line.hpp"
#include "cli/run/process.hpp"
#include "cli/run/reloader.hpp"
#include "cli/run/signals.hpp"
#include "cli/run/summary.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {
namespace {

constexpr std::chrono::milliseconds look_interval{100};
constexpr double usual_health_seconds = 10;

class HealthLog {
 public:
  HealthLog(const RunOptions& options, const Runtime& runtime)
      : options_(options), runtime_(runtime) {}

  void poll(bool has_cameras, Console& console) {
    const double interval = options_.health_seconds.value_or(
        has_cameras && !options_.quiet() ? usual_health_seconds : 0);
    if (interval == 0 || watch_.seconds() < interval) return;
    const Health before = std::exchange(last_, runtime_.health());
    console.say(health_line(before, last_, std::exchange(watch_, {}).seconds()));
  }

 private:
  const RunOptions& options_;
  const Runtime& runtime_;
  Health last_;
  Stopwatch watch_;
};

void save_clips(const Plan& plan, Pipeline& pipeline, Console& console) {
  bool any = false;
  for (const PlannedSource& source : plan.sources) {
    if (source.spec.replay && pipeline.save_clip(source.spec.name, plan.signalled)) any = true;
  }
  if (!any)
    console.log(LogLevel::warning,
                "SIGUSR1 saves nothing, as no running source has a replay buffer");
}

}  // namespace

std::optional<Error> supervise(const Plan& plan, const RunOptions& options, const Runtime& runtime,
                               Pipeline& pipeline, Scoreboard& board, Console& console) {
  const Stopwatch watch;
  HealthLog health(options, runtime);
  Reloader reloader(plan, pipeline, console);
  try {
    for (const PlannedSource& source : plan.sources) {
      SourceSpec spec = source.spec;
      spec.options.cancelled = [&board] { return interrupted() || board.abandoned(); };
      pipeline.add_source(spec);
    }
    while (!pipeline.wait(look_interval) && runtime.ready()) {
      console.progress(interrupted() ? "Finishing the frames in flight; Ctrl-C again ends at once"
                                     : progress_text(board.tally(), watch.seconds()));
      health.poll(board.has_cameras(), console);
      reloader.poll();
      if (take_clip_request()) save_clips(plan, pipeline, console);
    }
  } catch (const std::exception&) {
    board.abandon(caught_error());
  }
  std::optional<Error> cause = board.cause();
  const auto is_loss = [&cause] { return cause && cause->code() == ErrorCode::device_lost; };
  if (!is_loss() && !runtime.ready()) cause = loss_of(runtime);
  if (is_loss()) exit_soon();
  console.progress("");
  if (cause) {
    board.abandon(cause);
    console.log(LogLevel::error, cause->what());
  }
  return cause;
}

}  // namespace framewell::cli
