#include "server/reports/routes.hpp"

#include <memory>
#include <mutex>
#include <thread>

#include <framewell/json.hpp>

#include "server/reports/gpu_reader.hpp"
#include "server/reports/metrics.hpp"
#include "server/reports/slow_reading.hpp"
#include "server/reports/status.hpp"

namespace framewell::server {
namespace {

/// A reading takes milliseconds, and Prometheus gives up on a scrape after 10 s.
constexpr std::chrono::seconds driver_patience{2};

/// A GPU that is lost, or a driver that is absent, leaves the rest of a report as it is.
template <typename Pending>
auto if_available(const Pending& reading) -> std::optional<decltype(reading.get())> {
  try {
    return reading.get();
  } catch (const Error&) {
    return std::nullopt;
  }
}

class Reports {
 public:
  Reports(Runtime runtime, const Repository& repository, const Cameras& cameras,
          const Listener& listener)
      : runtime_(std::move(runtime)),
        repository_(repository),
        cameras_(cameras),
        listener_(listener) {}

  Response metrics() {
    const auto pending = gpus_.begin();
    const Standing now = standing(runtime_.health());
    const std::optional<GpuSample> sample = if_available(pending);
    const Snapshot gpus = sample ? sample->snapshot : Snapshot();

    Exposition out;
    out.gauge("framewell_build_info", "The server's version.").add({{"version", version()}}, 1);
    out.gauge("framewell_ready",
              "1 unless it starts or stops, a model is first warming up, or a GPU is lost.")
        .add({}, now.ready);
    write_models(out, now.models, now.health);
    write_cameras(out, now.health);
    out.counter("framewell_previews_total", "Previews made.").add({}, cameras_.previews_made());
    write_alarms(out, now.health);
    write_devices(out, now.health);
    write_ledger(out, now.ledger, now.health);
    write_own_memory(out, now.own_memory.value_or(std::vector<OwnMemory>()), now.health);
    out.gauge("framewell_driver_up", "1 if NVIDIA's driver answered.").add({}, sample.has_value());
    write_gpus(out, gpus);
    write_gpu_processes(out, gpus);
    write_listener(out, now.listener);
    write_own_process(out);
    return {.type = std::string(Exposition::media_type), .body = out.text()};
  }

  Response status() {
    using Clock = std::chrono::steady_clock;
    // Snapshots are taken under the lock, so that they reach the history in their order.
    std::unique_lock lock(history_mutex_);
    if (history_.is_stale(Clock::now())) {
      history_.look(Clock::now(), runtime_.health());
      std::this_thread::sleep_for(History::shortest_span);
    }
    Health health = runtime_.health();
    const Recents recents = history_.look(Clock::now(), health);
    lock.unlock();
    Standing now = standing(std::move(health));
    const Json cameras = cameras_json(now.health, recents, cameras_);
    // A stop that began meanwhile has emptied the list, which "ready" must not vouch for.
    now.ready = now.ready && repository_.ready();
    return json_response(status_json(now, recents, cameras));
  }

  Response gpus() {
    const GpuSample sample = gpus_.begin().get();
    return json_response(Json::verbatim(to_json(sample.snapshot))
                             .add("sample_ms", Json::rounded(sample.sample_ms, 3)));
  }

 private:
  Standing standing(Health health) {
    return {.health = std::move(health),
            .ready = repository_.ready(),
            .models = repository_.known(),
            .ledger = runtime_.memory(),
            .own_memory = if_available(own_memory_.begin()),
            .listener = listener_.stats()};
  }

  const Runtime runtime_;
  const Repository& repository_;
  const Cameras& cameras_;
  const Listener& listener_;
  SlowReading<GpuSample> gpus_{make_gpu_reader(), driver_patience};
  SlowReading<std::vector<OwnMemory>> own_memory_{own_memory, driver_patience};
  std::mutex history_mutex_;
  History history_;
};

}  // namespace

void add_report_routes(Router& router, const Runtime& runtime, const Repository& repository,
                       const Cameras& cameras, const Listener& listener) {
  const auto reports = std::make_shared<Reports>(runtime, repository, cameras, listener);
  const auto add = [&](const char* path, Response (Reports::*report)()) {
    router.add("GET", path, Lane::report,
               [reports, report](const Request& /*request*/) { return (*reports.*report)(); });
  };
  add("/metrics", &Reports::metrics);
  add("/api/status", &Reports::status);
  add("/api/gpus", &Reports::gpus);
}

}  // namespace framewell::server
