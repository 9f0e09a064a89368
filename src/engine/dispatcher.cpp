#include "engine/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "engine/batch.hpp"

namespace framewell {

Dispatcher::Dispatcher(int max_queue, std::shared_ptr<Admission> admission,
                       const Reporting& reporting)
    : name_(reporting.info->name),
      max_queue_(max_queue),
      admission_(std::move(admission)),
      replies_(reporting, admission_),
      queue_(max_queue, slots) {
  admission_->join(*this);
}

Dispatcher::~Dispatcher() { admission_->leave(*this); }

bool Dispatcher::hold_place(Request& request) {
  const std::lock_guard lock(mutex_);
  return request.has_place = queue_.reserve();
}

void Dispatcher::admit(Request& request) {
  const std::lock_guard lock(mutex_);
  if (lost_) throw Error(*lost_);
  if (request.deadline && *request.deadline <= Clock::now()) throw too_late();
  if (!request.has_place && !queue_.reserve()) {
    std::optional<Share> lower = queue_.displace_for(request.options.priority);
    if (!lower) {
      fail(ErrorCode::queue_full, "{} has {} requests waiting; send fewer, or raise max_queue",
           name_, max_queue_);
    }
    displaced_.push_back(std::move(*lower));
    has_news_.notify_one();
    queue_.reserve();
  }
  request.has_place = true;
  replies_.expect(request);
}

void Dispatcher::enqueue(std::span<const RequestPtr> requests) {
  const auto now = Clock::now();
  std::unique_lock lock(mutex_);
  for (const RequestPtr& request : requests) {
    request->queued = now;
    push(request);
  }
  if (lost_ || queue_.next_expiry().value_or(watched_until_) < watched_until_) {
    has_news_.notify_one();
  }
  if (queue_.has_held()) has_held_.notify_all();
  lock.unlock();
  has_work_.notify_one();
}

void Dispatcher::push(const RequestPtr& request) {
  schedule::Demand demand{
      .jobs = request->jobs, .deadline = request->deadline, .priority = request->options.priority};
  if (request->program) demand.lane = &lane_of(*request);
  queue_.push(request, demand);
  publish_priority();
}

void Dispatcher::refuse(const RequestPtr& request, const Error& error) {
  if (request->has_place) {
    const std::lock_guard lock(mutex_);
    queue_.unreserve();
  }
  // What failed may have been the caller's stream, or the GPU of a frame for a model on the host.
  if (error.code() == ErrorCode::device_lost) admission_->check();
  request->result.error = error;
  replies_.answer(*request);
}

void Dispatcher::serve(int slot) {
  std::unique_lock lock(mutex_);
  for (;;) {
    if (fail_overdue(lock)) continue;
    if (closed_ && queue_.empty()) break;
    if (!queue_.has_runnable()) {
      has_work_.wait(lock);
      continue;
    }
    lock.unlock();
    take_turn(slot);
    lock.lock();
  }
  wake_all();
}

void Dispatcher::take_turn(int slot) {
  schedule::BatchQueue<RequestPtr>::Turn turn;
  std::vector<std::optional<Error>> errors;
  {
    // The batch is formed only now, so it has all that came meanwhile.
    const Admission::Permit permit(*admission_, *this);
    std::unique_lock lock(mutex_);
    if (lost_) return;
    const auto now = Clock::now();
    const Shares expired = queue_.take_expired(now);
    turn = queue_.take_batch(now);
    running_.at(slot) = turn.batch;
    // Another thread tells them, as this one may not come back for a long time.
    late_.insert(late_.end(), expired.begin(), expired.end());
    late_.insert(late_.end(), turn.shed.begin(), turn.shed.end());
    if (!late_.empty()) has_news_.notify_one();
    publish_priority();
    if (queue_.has_runnable()) has_work_.notify_one();
    lock.unlock();
    if (turn.batch.empty()) return;

    errors = run(turn.batch, slot);
    lock.lock();
    running_.at(slot) = {};
    if (!errors.front()) {
      lane_of(*turn.batch.front().request).costs.record(count_jobs(turn.batch), Clock::now() - now);
    }
  }
  for (std::size_t i = 0; i < errors.size(); ++i) replies_.finish({&turn.batch[i], 1}, errors[i]);
}

std::vector<std::optional<Error>> Dispatcher::run(std::span<const Share> batch, int slot) {
  std::vector<std::optional<Error>> errors(batch.size());
  try {
    run_batch(batch, slot, replies_.reporting(), admission_->device());
    replies_.count_batch(count_jobs(batch));
  } catch (...) {
    const Error error = triage(current_error());
    // One caller's values, such as an index out of range, must not fail the others.
    const bool singly = error.code() == ErrorCode::invalid_argument && batch.size() > 1;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      errors[i] = singly ? run(batch.subspan(i, 1), slot).front() : error;
    }
  }
  return errors;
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
    push(request);
  }
  wake_all();
  lock.unlock();
  if (error) replies_.finish(held, error);
}

Error Dispatcher::triage(const Error& error) {
  // A wait that timed out has left work running on buffers that the next batch would reuse.
  if (error.code() != ErrorCode::device_lost && error.code() != ErrorCode::deadline_exceeded) {
    return error;
  }
  return admission_->lose(fmt::format("in {}, {}", name_, error.what()));
}

Error Dispatcher::too_late() const {
  return {ErrorCode::deadline_exceeded, fmt::format("{} could not answer by the deadline", name_)};
}

void Dispatcher::note_loss(const Error& error) {
  const std::lock_guard lock(mutex_);
  lost_ = error;
  wake_all();
}

void Dispatcher::watch() {
  std::unique_lock lock(mutex_);
  for (;;) {
    if (fail_overdue(lock)) continue;
    if (closed_ && idle()) break;
    watched_until_ = next_deadline();
    if (watched_until_ == Deadline::max()) {
      has_news_.wait(lock);
    } else {
      has_news_.wait_until(lock, watched_until_);
    }
  }
}

bool Dispatcher::fail_overdue(Lock& lock) {
  const Deadline now = Clock::now();
  const std::optional<Error> lost = lost_;
  Shares waiting = lost ? queue_.take_all() : queue_.take_expired(now);
  waiting.insert(waiting.end(), late_.begin(), late_.end());
  late_.clear();
  Shares displaced = std::exchange(displaced_, {});
  std::vector<RequestPtr> running;
  for (const std::span<const Share> batch : running_) {
    for (const Share& share : batch) {
      Request& request = *share.request;
      const bool overdue = lost || request.deadline.value_or(Deadline::max()) <= now;
      if (overdue && !std::exchange(request.abandoned, true)) running.push_back(share.request);
    }
  }
  if (waiting.empty() && displaced.empty() && running.empty()) return false;
  publish_priority();
  if (closed_) wake_all();
  lock.unlock();

  const Error error = lost.value_or(too_late());
  for (const RequestPtr& request : std::exchange(running, {})) replies_.abandon(*request, error);
  replies_.finish(std::exchange(waiting, {}), error);
  replies_.finish(std::exchange(displaced, {}),
                  Error(ErrorCode::queue_full,
                        fmt::format("the queue of {} was full, and a request of a higher priority "
                                    "took this one's place",
                                    name_)));
  lock.lock();
  return true;
}

Deadline Dispatcher::next_deadline() const {
  Deadline next = queue_.next_expiry().value_or(Deadline::max());
  for (const std::span<const Share> batch : running_) {
    for (const Share& share : batch) {
      if (!share.request->abandoned) next = std::min(next, share.request->deadline.value_or(next));
    }
  }
  return next;
}

bool Dispatcher::idle() const {
  return queue_.empty() && std::ranges::all_of(running_, &std::span<const Share>::empty);
}

// A slot that waits for a permit with nothing left to run gets it first, and gives it back at once.
void Dispatcher::publish_priority() { priority_ = queue_.priority().value_or(INT_MAX); }

void Dispatcher::wake_all() {
  has_work_.notify_all();
  has_held_.notify_all();
  has_news_.notify_one();
}

void Dispatcher::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  wake_all();
}

}  // namespace framewell
