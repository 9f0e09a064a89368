#include "engine/replies.hpp"

#include <utility>

#include "core/fail.hpp"

namespace framewell {

void Replies::expect(Request& request) {
  request.admitted = true;
  admission_->add_load(1);
  const std::lock_guard lock(mutex_);
  ++counts_.in_flight;
}

void Replies::count_batch(int size) {
  const std::lock_guard lock(mutex_);
  ++counts_.batches[size];
}

void Replies::finish(std::span<const Share> shares, const std::optional<Error>& error) {
  for (const Share& share : shares) {
    Request& request = *share.request;
    std::unique_lock lock(request.mutex);
    if (error) request.result.error = error;
    request.finished_jobs += share.count;
    if (request.finished_jobs < request.jobs) continue;
    lock.unlock();
    answer(request);
  }
}

void Replies::answer(Request& request) {
  Result result = std::move(request.result);
  if (request.jobs > 1 && !result.error) result.outputs = request.rows.joined();
  if (const auto on_gpu = std::exchange(request.gpu_outputs, nullptr); on_gpu && !result.error) {
    result.outputs.merge(on_gpu->take());
  }
  // A lender may reuse its memory once it is answered, and a pooled buffer should be free by then.
  request.frame = {};
  request.tensors.clear();
  request.program.reset();
  request.compile = nullptr;
  // Not when it is abandoned, or a device that is stuck would look idle.
  if (request.admitted) admission_->add_load(-1);
  deliver(request, std::move(result));
}

void Replies::abandon(Request& request, const Error& error) { deliver(request, {.error = error}); }

void Replies::deliver(Request& request, Result result) {
  std::unique_lock claim(request.mutex);
  const Engine::Callback done = std::exchange(request.done, nullptr);
  claim.unlock();
  if (!done) return;
  result.timing.total_ms = milliseconds(Clock::now() - request.arrived);
  result.model = reporting_.info;
  reporting_.record->finish(result);
  {
    const std::lock_guard lock(mutex_);
    ++(result.error ? counts_.failed : counts_.answered);
    if (request.admitted) --counts_.in_flight;
  }
  try {
    done(std::move(result));
  } catch (...) {
    reporting_.log.warning("a callback of {} threw: {}", reporting_.info->name,
                           current_error().what());
  }
}

void Replies::add_stats(EngineStats& stats) const {
  const std::lock_guard lock(mutex_);
  stats.answered += counts_.answered;
  stats.failed += counts_.failed;
  stats.in_flight += counts_.in_flight;
  for (const auto& [size, count] : counts_.batches) stats.batches[size] += count;
}

}  // namespace framewell
