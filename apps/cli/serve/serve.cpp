#include <algorithm>
#include <future>
#include <thread>

#include "cli/run/process.hpp"
#include "cli/run/signals.hpp"
#include "cli/serve/setup.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {
namespace {

constexpr std::chrono::milliseconds signal_interval{50};

void tell(Console& console, std::string_view text) {
  console.progress("");
  if (!console.quiet()) console.say(text);
}

bool is_loaded(const server::Repository& models, const std::string& name) {
  return std::ranges::any_of(models.known(), [&](const server::ModelEntry& model) {
    return model.name == name && model.state == server::ModelState::ready;
  });
}

void reload_models(server::Repository& models, Console& console) {
  for (const server::ModelEntry& model : models.known()) {
    // A client may have unloaded it while those before it were read.
    if (!is_loaded(models, model.name) || interrupted()) continue;
    const Stopwatch watch;
    try {
      models.load(model.name);
      tell(console, fmt::format("reloaded {} in {:.2f} s", model.name, watch.seconds()));
    } catch (const std::exception& error) {
      if (interrupted()) return;
      console.log(LogLevel::error, fmt::format("{} was not reloaded, and the old one stays: {}",
                                               model.name, error.what()));
    }
  }
}

/// Returns at an interrupt or a lost GPU. `loading` is the start, and later each reload.
void serve_signals(server::Server& server, std::future<void>& loading, const Plan& plan,
                   const Runtime& runtime, Console& console) {
  while (!interrupted() && runtime.ready()) {
    if (loading.valid()) {
      if (loading.wait_for(signal_interval) == std::future_status::ready) loading.get();
    } else if (take_reload_request()) {
      loading = std::async(std::launch::async, [&] { reload_models(server.models(), console); });
    } else {
      std::this_thread::sleep_for(signal_interval);
    }
    if (take_clip_request() && !server.cameras().save_clips(plan.signalled))
      console.log(LogLevel::warning, "SIGUSR1 saves nothing, as no camera has a replay buffer");
  }
}

void outlast_loss(const ServeOptions& options, const Runtime& runtime, Console& console) {
  console.log(LogLevel::error, loss_of(runtime).what());
  const auto end = std::chrono::steady_clock::now() + options.after_loss;
  while (!interrupted() && std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(signal_interval);
  exit_soon();
}

}  // namespace

ExitStatus serve_plan(const Plan& plan, const ServeOptions& options, const Runtime& runtime,
                      server::Listener& listener, server::Events& events, Console& console) {
  server::Server server(runtime, listener, events, server_options(plan, options, console));
  tell(console, "Listening on " + listener.url());
  std::future<void> loading = std::async(std::launch::async, [&] {
    server.start();
    if (!interrupted()) tell(console, "Ready");
  });
  serve_signals(server, loading, plan, runtime, console);

  const bool lost = !runtime.ready();
  if (lost) outlast_loss(options, runtime, console);
  tell(console, "Finishing what is in flight; a second signal ends at once");
  server.stop();
  if (loading.valid()) loading.wait();
  return lost ? ExitStatus::gpu_lost : ExitStatus::done;
}

ExitStatus serve_command(const ServeOptions& options, Console& console) {
  catch_hangups();
  catch_clip_requests();
  catch_interrupts();
  Plan plan = plan_serving(options, console);
  server::Events events;
  // The port is taken first, as that is the likeliest thing to fail.
  server::Listener listener(listener_options(options));
  allow_open_files(listener.most_open_files() + plan.sources.size(), "lower --max-connections");
  plan.runtime.health.on_event = [&events](const HealthEvent& event) { events.publish(event); };
  const Runtime runtime = start_planned_runtime(plan, console);
  return serve_plan(plan, options, runtime, listener, events, console);
}

}  // namespace framewell::cli
