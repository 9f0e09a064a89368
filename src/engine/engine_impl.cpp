#include "engine/engine_impl.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "engine/answers.hpp"

namespace framewell {
namespace {

RequestPtr make_request(const RequestOptions& options, Engine::Callback done,
                        Clock::time_point arrived = Clock::now()) {
  if (!done) fail(ErrorCode::invalid_argument, "the callback is empty");
  auto request = std::make_shared<Request>();
  request->options = options;
  request->done = std::move(done);
  request->arrived = arrived;
  return request;
}

}  // namespace

Engine::Impl::Impl(const Model& model, const ModelOptions& options, const Venue& venue,
                   const Log& log)
    : info_(model.info),
      head_(model.vision ? model.vision->head : HeadSpec{}),
      batch_of_one_(model.batch_of_one),
      max_queue_(options.max_queue),
      venue_(venue),
      intake_(venue.backend->device(), venue.runtime_device, info_.name),
      programs_(model, options, venue.backend, venue.slots, intake_.transfer(), log),
      dispatcher_(std::make_shared<Dispatcher>(info_.name, options.max_queue, log)),
      workers_(dispatcher_, venue.slots) {}

void Engine::Impl::submit(const Frame& frame, const RequestOptions& options, Loan loan,
                          Callback done) {
  const RequestPtr request = make_request(options, std::move(done));
  if (accept(request, frame, loan)) dispatcher_->enqueue({&request, 1});
}

void Engine::Impl::submit(const NamedTensors& inputs, const RequestOptions& options, Loan loan,
                          Callback done) {
  const RequestPtr request = make_request(options, std::move(done));
  if (accept(request, inputs, loan)) dispatcher_->enqueue({&request, 1});
}

std::vector<Result> Engine::Impl::infer(std::span<const Frame> frames,
                                        const RequestOptions& options) {
  check_may_wait();
  const auto arrived = Clock::now();
  // The list goes in a batch at a time, and only far enough ahead to keep every slot fed. So its
  // copies overlap the running batches, and take the same memory however long it is.
  const int batch = programs_.for_frames() ? programs_.for_frames()->frames.max_batch : 1;
  const int chunk = std::min(batch, max_queue_);
  const int window = std::min(chunk * (venue_.slots + 1), max_queue_);

  Answers answers(frames.size());
  for (std::size_t first = 0; first < frames.size(); first += chunk) {
    std::vector<RequestPtr> requests(std::min<std::size_t>(chunk, frames.size() - first));
    for (std::size_t i = 0; i < requests.size(); ++i) {
      requests[i] = make_request(options, answers.callback(first + i), arrived);
    }
    answers.wait_until_pending(window - std::ssize(requests));
    answers.expect(std::ssize(requests));
    for (std::size_t i = 0; i < requests.size(); ++i) {
      if (!accept(requests[i], frames[first + i], Loan::until_released)) requests[i].reset();
    }
    std::erase(requests, nullptr);
    dispatcher_->enqueue(requests);
  }
  return answers.take();
}

Tensor Engine::Impl::prepare(const Frame& frame) {
  check_frame(frame);
  return programs_.for_frames()->executable->prepare(intake_.take(frame, Loan::until_released));
}

void Engine::Impl::check_may_wait() const {
  if (workers_.is_this_thread()) {
    fail(ErrorCode::invalid_argument, "a callback of {} cannot wait for it; use submit",
         info_.name);
  }
}

EngineStats Engine::Impl::stats() const {
  EngineStats stats{.backend = venue_.backend_name, .device = venue_.device_name};
  programs_.add_stats(stats);
  dispatcher_->add_stats(stats);
  return stats;
}

bool Engine::Impl::accept(const RequestPtr& request, const Frame& frame, Loan loan) {
  try {
    check_frame(frame);
    check_request(head_, request->options);
    dispatcher_->admit(*request);
    request->program = programs_.for_frames();
    request->frame = intake_.take(frame, loan);
    return true;
  } catch (...) {
    dispatcher_->refuse(request, current_error());
    return false;
  }
}

bool Engine::Impl::accept(const RequestPtr& request, const NamedTensors& inputs, Loan loan) {
  try {
    const std::vector<Tensor> tensors = match_inputs(info_.inputs, inputs, batch_of_one_);
    dispatcher_->admit(*request);
    for (const Tensor& tensor : tensors) request->tensors.push_back(intake_.take(tensor, loan));
    Route route = programs_.route(shapes_of(tensors));
    request->program = std::move(route.program);
    request->jobs = route.jobs;
    return true;
  } catch (...) {
    dispatcher_->refuse(request, current_error());
    return false;
  }
}

void Engine::Impl::check_frame(const Frame& frame) const {
  if (!programs_.for_frames()) throw Error(ErrorCode::invalid_argument, info_.why_no_frames);
  check_not_empty(frame);
}

}  // namespace framewell
