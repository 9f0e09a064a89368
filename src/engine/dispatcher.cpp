#include "engine/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "engine/batch.hpp"

namespace framewell {
namespace {

schedule::Demand demand_of(const Request& request) {
  schedule::Demand demand{.jobs = request.jobs};
  if (const Program* program = request.program.get()) {
    demand.lane = request.frame.empty() ? &program->tensors : &program->frames;
  }
  const auto& allowed = request.options.deadline;
  if (allowed && *allowed < Deadline::max() - request.arrived) {
    demand.deadline = request.arrived + *allowed;
  }
  return demand;
}

}  // namespace

Dispatcher::Dispatcher(std::string name, int max_queue, Log log)
    : name_(std::move(name)), max_queue_(max_queue), log_(std::move(log)), queue_(max_queue) {}

void Dispatcher::admit(Request& request) {
  const std::lock_guard lock(mutex_);
  if (lost_) throw Error(*lost_);
  if (!queue_.reserve()) {
    fail(ErrorCode::queue_full, "{} has {} requests waiting; send fewer, or raise max_queue", name_,
         max_queue_);
  }
  request.admitted = true;
  ++counts_.in_flight;
}

void Dispatcher::enqueue(std::span<const RequestPtr> requests) {
  const auto now = Clock::now();
  std::unique_lock lock(mutex_);
  if (lost_) {
    const Error error = *lost_;
    lock.unlock();
    for (const RequestPtr& request : requests) refuse(request, error);
    return;
  }
  const std::optional<Deadline> next_expiry = queue_.next_expiry();
  for (const RequestPtr& request : requests) {
    request->queued = now;
    queue_.push(request, demand_of(*request));
  }
  if (queue_.next_expiry() != next_expiry) has_earlier_expiry_.notify_one();
  if (queue_.has_held()) has_held_.notify_all();
  lock.unlock();
  has_work_.notify_one();
}

void Dispatcher::refuse(const RequestPtr& request, const Error& error) {
  if (request->admitted) {
    const std::lock_guard lock(mutex_);
    queue_.unreserve();
  }
  // A wait that timed out here may have been for the caller's own stream, which says nothing of
  // ours.
  request->result.error = error.code() == ErrorCode::device_lost ? triage(error) : error;
  answer(*request);
}

void Dispatcher::serve(int slot) {
  std::unique_lock lock(mutex_);
  while (!closed_ || !queue_.empty()) {
    if (fail_expired(lock)) continue;
    if (!queue_.has_runnable()) {
      has_work_.wait(lock);
      continue;
    }
    std::vector<Share> batch = queue_.take_batch();
    if (queue_.has_runnable()) has_work_.notify_one();
    lock.unlock();
    run(batch, slot);
    batch.clear();
    lock.lock();
  }
  wake_all();
}

void Dispatcher::compile() {
  const auto untouched = [&](const RequestPtr& request) {
    return !compiling_.contains(without_rows(request->need.inputs));
  };
  std::unique_lock lock(mutex_);
  while (!closed_ || queue_.has_held()) {
    const RequestPtr* next = queue_.find_held(untouched);
    if (next == nullptr) {
      has_held_.wait(lock);
      continue;
    }
    const Need need = (*next)->need;
    auto make = (*next)->compile;
    compiling_.insert(without_rows(need.inputs));
    lock.unlock();
    Route route;
    std::optional<Error> error;
    try {
      route = std::exchange(make, nullptr)(need);
    } catch (...) {
      error = triage(current_error());
    }
    release(need, std::exchange(route, {}), error);
    lock.lock();
  }
}

void Dispatcher::release(const Need& need, const Route& route, const std::optional<Error>& error) {
  std::unique_lock lock(mutex_);
  compiling_.erase(without_rows(need.inputs));
  const std::vector<Share> held =
      queue_.take_held([&](const RequestPtr& request) { return request->need == need; });
  for (std::size_t index = 0; index < held.size() && !error; ++index) {
    const RequestPtr& request = held[index].request;
    request->program = route.program;
    request->jobs = route.jobs;
    queue_.reserve();  // The place that it has just left.
    queue_.push(request, demand_of(*request));
  }
  wake_all();
  lock.unlock();
  if (error) finish(held, error);
}

void Dispatcher::wake_all() {
  has_work_.notify_all();
  has_held_.notify_all();
  has_earlier_expiry_.notify_one();
}

void Dispatcher::expire() {
  std::unique_lock lock(mutex_);
  while (!closed_ || queue_.next_expiry()) {
    if (fail_expired(lock)) continue;
    if (const std::optional<Deadline> next = queue_.next_expiry()) {
      has_earlier_expiry_.wait_until(lock, *next);
    } else {
      has_earlier_expiry_.wait(lock);
    }
  }
}

void Dispatcher::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  wake_all();
}

void Dispatcher::add_stats(EngineStats& stats) const {
  const std::lock_guard lock(mutex_);
  stats.answered = counts_.answered;
  stats.failed = counts_.failed;
  stats.in_flight = counts_.in_flight;
  stats.batches = counts_.batches;
}

void Dispatcher::run(std::span<const Share> batch, int slot) {
  std::optional<Error> error;
  try {
    run_batch(batch, slot);
    const std::lock_guard lock(mutex_);
    ++counts_.batches[count_jobs(batch)];
  } catch (...) {
    error = triage(current_error());
  }
  if (error && error->code() == ErrorCode::invalid_argument && batch.size() > 1) {
    // One caller's values, such as an index out of range, must not fail the others.
    for (const Share& share : batch) run({&share, 1}, slot);
  } else {
    finish(batch, error);
  }
}

Error Dispatcher::triage(const Error& error) {
  // A wait that timed out has left work running on buffers that the next batch would reuse.
  if (error.code() != ErrorCode::device_lost && error.code() != ErrorCode::deadline_exceeded) {
    return error;
  }
  std::unique_lock lock(mutex_);
  if (lost_) return *lost_;
  Error lost(ErrorCode::device_lost,
             fmt::format("{} has lost its GPU, which only a new process can use again: {}", name_,
                         error.what()));
  lost_ = lost;
  const std::vector<Share> waiting = queue_.take_all();
  wake_all();
  lock.unlock();
  finish(waiting, lost);
  return lost;
}

bool Dispatcher::fail_expired(std::unique_lock<std::mutex>& lock) {
  std::vector<Share> expired = queue_.take_expired(Clock::now());
  if (expired.empty()) return false;
  if (closed_) wake_all();
  lock.unlock();
  finish(expired,
         Error(ErrorCode::deadline_exceeded,
               fmt::format("the request's deadline passed while it waited for {}", name_)));
  expired.clear();
  lock.lock();
  return true;
}

void Dispatcher::finish(std::span<const Share> shares, const std::optional<Error>& error) {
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

void Dispatcher::answer(Request& request) {
  Result result = std::move(request.result);
  if (request.jobs > 1 && !result.error) result.outputs = request.rows.joined();
  result.timing.total_ms = milliseconds(Clock::now() - request.arrived);
  // A lender may reuse its memory once it is answered, and a pooled buffer should be free by then.
  request.frame = {};
  request.tensors.clear();
  request.program.reset();
  request.compile = nullptr;
  {
    const std::lock_guard lock(mutex_);
    ++(result.error ? counts_.failed : counts_.answered);
    if (request.admitted) --counts_.in_flight;
  }
  try {
    std::exchange(request.done, nullptr)(std::move(result));
  } catch (...) {
    log_.warning("a callback of {} threw: {}", name_, current_error().what());
  }
}

}  // namespace framewell
