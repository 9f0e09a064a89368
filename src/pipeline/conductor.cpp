#include "pipeline/conductor.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/os.hpp"

namespace framewell::pipeline {
namespace {

/// An engine does not say when its queue has a place again.
constexpr std::chrono::milliseconds retry_interval{10};

bool met_full_queue(const Result& result) {
  return result.error && result.error->code() == ErrorCode::queue_full;
}

}  // namespace

Conductor::Conductor(const Plan& plan, Flow& flow, std::vector<int> cpus,
                     std::function<void(const Error&)> on_lost)
    : plan_(plan),
      flow_(flow),
      on_lost_(std::move(on_lost)),
      outlets_(plan.models.size()),
      thread_([this, near = std::move(cpus)] {
        os::pin_thread(near);
        os::name_thread("fw-pipeline");
        run();
      }) {}

void Conductor::stop() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  wake();
  if (thread_.joinable()) thread_.join();
}

void Conductor::wake() {
  std::unique_lock lock(mutex_);
  if (std::exchange(woken_, true)) return;
  lock.unlock();
  has_work_.notify_one();
}

void Conductor::note_loss(const Error& error) {
  {
    const std::lock_guard lock(mutex_);
    loss_ = error;
  }
  wake();
}

void Conductor::receive(Answer answer) {
  // The lock is kept to the end, since the last answer lets the pipeline be destroyed.
  const std::lock_guard lock(mutex_);
  answers_.push_back(std::move(answer));
  if (!std::exchange(woken_, true)) has_work_.notify_one();
}

void Conductor::run() {
  std::vector<Answer> answers;
  for (;;) {
    std::optional<Error> loss;
    {
      std::unique_lock lock(mutex_);
      const auto is_woken = [&] { return woken_; };
      if (refused_.empty()) {
        has_work_.wait(lock, is_woken);
      } else {
        has_work_.wait_until(lock, retry_at_, is_woken);
      }
      if (closed_) return;
      woken_ = false;
      std::swap(answers, answers_);
      std::swap(loss, loss_);
    }
    if (loss) on_lost_(*loss);
    for (Answer& answer : answers) take(std::move(answer));
    answers.clear();
    for (JobPtr& job : flow_.exchange(progress_)) {
      Cascade& cascade = job->channel->cascade;
      cascade.start(std::move(job), progress_);
    }
    send_orders();
  }
}

void Conductor::take(Answer answer) {
  outlets_[answer.order.model].sent -= answer.order.count;
  for (const Result& result : answer.results) {
    if (result.error && result.error->code() == ErrorCode::device_lost) on_lost_(*result.error);
  }
  Channel& channel = *answer.order.job->channel;
  if (channel.insists && std::ranges::any_of(answer.results, met_full_queue)) {
    if (refused_.empty()) retry_at_ = Clock::now() + retry_interval;
    return refused_.push_back(std::move(answer.order));
  }
  channel.cascade.take(std::move(answer), progress_);
}

void Conductor::send_orders() {
  if (!refused_.empty() && Clock::now() >= retry_at_) {
    progress_.orders.insert(progress_.orders.begin(), refused_.begin(), refused_.end());
    refused_.clear();
  }
  for (Order& order : progress_.orders) outlets_[order.model].orders.push_back(std::move(order));
  progress_.orders.clear();
  for (std::size_t model = 0; model < outlets_.size(); ++model) {
    auto& [orders, sent] = outlets_[model];
    const int most = plan_.models[model].max_queue;
    while (!orders.empty() && sent < most) {
      Order part = orders.front();
      part.count = std::min(part.count, most - sent);
      orders.front().first += part.count;
      if ((orders.front().count -= part.count) == 0) orders.pop_front();
      sent += part.count;
      submit(part);
    }
  }
}

void Conductor::submit(const Order& order) {
  const PlannedModel& model = plan_.models[order.model];
  const Job& job = *order.job;
  const Frame& frame = model.on_gpu ? job.uploaded : job.result.picture.frame;
  const std::span<const Quad> regions = job.runs[order.step].regions;
  const RequestOptions& request = order.question->request;
  try {
    if (regions.empty()) {
      return model.engine.submit(frame, request, [this, order](Result result) {
        Answer answer{order};
        answer.results.push_back(std::move(result));
        receive(std::move(answer));
      });
    }
    model.engine.submit(frame, regions.subspan(order.first, order.count), request,
                        [this, order](std::vector<Result> results) {
                          receive({order, std::move(results)});
                        });
  } catch (...) {
    receive({order, std::vector<Result>(order.count, {.error = current_error()})});
  }
}

}  // namespace framewell::pipeline
