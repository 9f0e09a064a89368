#include "cli/run/reloader.hpp"

#include "cli/run/signals.hpp"
#include "cli/status.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {

void Reloader::poll() {
  if (running_.valid() && running_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return;
  if (take_reload_request()) running_ = std::async(std::launch::async, [this] { reload_all(); });
}

void Reloader::reload_all() const {
  for (const auto& [name, model] : plan_.pipeline.models) {
    if (interrupted()) return;
    const Stopwatch watch;
    try {
      pipeline_.engine(name).reload(model.path);
      if (!console_.quiet())
        console_.say(fmt::format("reloaded {} from {} in {:.2f} s", name, model.path.string(),
                                 watch.seconds()));
    } catch (const std::exception&) {
      console_.log(LogLevel::error, fmt::format("{} was not reloaded, and the old one stays: {}",
                                                name, caught_error().what()));
    }
  }
}

}  // namespace framewell::cli
