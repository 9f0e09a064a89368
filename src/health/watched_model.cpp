#include "health/watched_model.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "health/traffic.hpp"

namespace framewell::health {
namespace {

double slow_limit_ms(const HealthOptions& options, const Histogram& totals) {
  if (options.slow_request) return in_ms(*options.slow_request);
  if (totals.count() < 100) return std::numeric_limits<double>::infinity();
  return std::max(100.0, 4 * totals.percentile(0.99));
}

}  // namespace

class WatchedModel::OpenFlight final : public Flight {
 public:
  OpenFlight(std::shared_ptr<WatchedModel> model, const Batch& batch) : model_(std::move(model)) {
    std::list<Running> own{{batch}};
    place_ = own.begin();
    place_->entry = model_->setting_->crowds.enter(batch.gpu, model_->setting_->now());
    const std::lock_guard lock(model_->mutex_);
    model_->running_.splice(model_->running_.end(), own);
  }
  OpenFlight(const OpenFlight&) = delete;
  OpenFlight& operator=(const OpenFlight&) = delete;
  ~OpenFlight() override {
    if (model_) model_->end(place_, std::nullopt);
  }

  void done(double network_ms) override {
    if (const auto model = std::exchange(model_, nullptr)) model->end(place_, network_ms);
  }

 private:
  std::shared_ptr<WatchedModel> model_;
  Place place_;
};

WatchedModel::WatchedModel(std::string name, std::shared_ptr<Setting> setting)
    : name_(std::move(name)),
      setting_(std::move(setting)),
      slow_ms_(slow_limit_ms(setting_->options, {})) {}

std::unique_ptr<ModelRecord::Flight> WatchedModel::begin(const Batch& batch) {
  return std::make_unique<OpenFlight>(shared_from_this(), batch);
}

void WatchedModel::end(Place place, std::optional<double> network_ms) {
  const Clock::time_point now = setting_->now();
  const double crowd = setting_->crowds.leave(place->entry, now);
  const std::lock_guard lock(mutex_);
  const Batch batch = std::move(place->batch);
  running_.erase(place);
  if (!network_ms) return;
  ++traffic_.batches[batch.size];
  if (!(*network_ms > 0)) return;
  if (const auto usual_ms = baselines_.usual_ms(batch, crowd)) {
    const HealthOptions& options = setting_->options;
    slowdowns_.try_emplace(batch.gpu, options.slowdown_ratio, in_ms(options.slowdown_time))
        .first->second.add(now, {*network_ms, *usual_ms, crowd, batch.padded_size});
  }
  baselines_.learn(batch, crowd, *network_ms);
}

void WatchedModel::finish(const Result& result) {
  const std::lock_guard lock(mutex_);
  if (!result.error) {
    count_answer(traffic_, result.timing);
    if (result.timing.total_ms <= slow_ms_) return;
    ++slow_requests_;
    if (!slowest_ || result.timing.total_ms > slowest_->total_ms) slowest_ = result.timing;
  } else if (result.error->code() == ErrorCode::deadline_exceeded) {
    ++traffic_.drops[DropReason::deadline];
  } else if (result.error->code() == ErrorCode::queue_full) {
    ++traffic_.drops[DropReason::queue_full];
  } else {
    count_error(traffic_, *result.error);
  }
}

ModelHealth WatchedModel::snapshot() const {
  const std::lock_guard lock(mutex_);
  return {name_, traffic_};
}

void WatchedModel::look(Clock::time_point now, Findings& findings) {
  const std::lock_guard lock(mutex_);
  find_slow_request(findings);
  slow_ms_ = slow_limit_ms(setting_->options, traffic_.latency.total);
  find_stalls(now, findings);
  for (auto& [gpu, detector] : slowdowns_) {
    if (auto slowdown = detector.find(now, name_, gpu)) findings.push_back(std::move(*slowdown));
  }
}

void WatchedModel::find_slow_request(Findings& findings) {
  const std::optional<Timing> timing = std::exchange(slowest_, std::nullopt);
  if (!timing) return;
  findings.push_back(
      {.kind = EventKind::slow_request,
       .subject = name_,
       .message =
           fmt::format("a request to {} took {:.1f} ms: {:.1f} in the queue and {:.1f} "
                       "computing, in a batch of {}",
                       name_, timing->total_ms, timing->queue_ms, gpu_ms(*timing), timing->batch),
       .evidence = {{"total_ms", timing->total_ms},
                    {"queue_ms", timing->queue_ms},
                    {"gpu_ms", gpu_ms(*timing)},
                    {"batch_size", timing->batch},
                    {"limit_ms", slow_ms_},
                    {"slow_requests", slow_requests_}}});
}

void WatchedModel::find_stalls(Clock::time_point now, Findings& findings) const {
  std::set<int> stalled;
  for (const auto& [batch, entry] : running_) {
    const double usual_ms = baselines_.usual_ms(batch, 1).value_or(batch.warm_up_ms);
    const double ms = milliseconds(now - entry.time);
    if (ms < std::max(in_ms(setting_->options.stall), 10 * usual_ms)) continue;
    if (!stalled.insert(batch.gpu).second) continue;
    findings.push_back(
        {.kind = EventKind::stall,
         .subject = name_,
         .gpu = batch.gpu,
         .message = fmt::format("{} has stalled: a batch of {} has not ended in {:.1f} s", name_,
                                batch.size, ms / 1000),
         .evidence = {{"running_ms", ms}, {"batch_size", batch.size}}});
    if (usual_ms > 0) findings.back().evidence["usual_ms"] = usual_ms;
  }
}

}  // namespace framewell::health
