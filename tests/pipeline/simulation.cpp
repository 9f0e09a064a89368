#include "pipeline/simulation.hpp"

#include <algorithm>

namespace framewell::test {

Simulation::Model& Simulation::add_model(int max_batch, double fixed_ms, double each_ms) {
  shares_.add_room({max_batch, false});
  return models_.emplace_back(Model{max_batch, fixed_ms, each_ms});
}

Simulation::Source& Simulation::add_source(double fps, double weight, double phase,
                                           const std::vector<int>& models) {
  Source& source = sources.emplace_back();
  source.weight = weight;
  source.live = fps > 0;
  source.fps = fps;
  source.models = models;
  shares_.join(source, models);
  events_.emplace(now_ + (source.live ? phase * 1000 / fps : 0), [&] { arrive(source); });
  return source;
}

void Simulation::run(double seconds) {
  const double end = now_ + 1000 * seconds;
  while (events_.begin()->first < end) {
    const auto event = events_.extract(events_.begin());
    now_ = event.key();
    event.mapped()();
    admit();
    for (int index = 0; index < std::ssize(models_); ++index) start_batch(index);
  }
  now_ = end;
}

void Simulation::restart_counts() {
  for (Source& source : sources) {
    source.received -= std::exchange(source.answered, 0) + std::exchange(source.superseded, 0);
    source.oldest = 0;
    source.late = 0;
  }
}

Clock::time_point Simulation::time() const {
  return Clock::time_point(std::chrono::nanoseconds(static_cast<std::int64_t>(now_ * 1e6)));
}

void Simulation::arrive(Source& source) {
  for (int frame = 0; frame < source.burst; ++frame) {
    source.waiting.push(now_ + frame * 1e-6, time());
    ++source.received;
    shed(source);
  }
  shares_.want(source, source.waiting.size(), source.waiting.newest());
  if (!source.live) return;
  events_.emplace(now_ + 1000 * source.burst / source.fps, [&] { arrive(source); });
}

void Simulation::shed(Source& source) {
  std::vector<double> dropped;
  source.waiting.shed(time(), dropped);
  source.superseded += static_cast<int>(dropped.size());
}

void Simulation::admit() {
  while (schedule::Claim* claim = shares_.next(time())) {
    auto& source = static_cast<Source&>(*claim);
    shed(source);
    const double born = source.waiting.pop();
    source.in_order = source.in_order && born > std::exchange(source.last_sent, born);
    ++source.in_flight;
    for (const int index : source.models) models_[index].queue.emplace_back(&source, born);
    if (!source.live) arrive(source);
    shares_.want(source, source.waiting.size(), source.waiting.newest());
  }
}

void Simulation::start_batch(int index) {
  Model& model = models_[index];
  const int size = std::min<int>(model.max_batch, model.queue.size());
  if (size == 0 || std::exchange(model.busy, true)) return;
  ++model.batches[size];
  const double ms = model.fixed_ms + size * model.each_ms;
  events_.emplace(now_ + ms, [this, &model, index, size, ms] {
    model.busy = false;
    for (int job = 0; job < size; ++job, model.queue.pop_front()) {
      const auto [source, born] = model.queue.front();
      shares_.room(index).measure(size, ms);
      shares_.release(index);
      source->oldest = std::max(source->oldest, now_ - born);
      source->late += now_ - born >= 100 ? 1 : 0;
      if (index != source->models.front()) continue;
      ++source->answered;
      --source->in_flight;
    }
  });
}

}  // namespace framewell::test
