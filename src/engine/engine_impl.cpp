#include "engine/engine_impl.hpp"

#include <algorithm>
#include <atomic>

#include "core/fail.hpp"
#include "engine/answers.hpp"

namespace framewell {
namespace {

/// Each compilation uses all cores. There are several so that a quick one can pass a slow one.
constexpr int compilers = 4;

/// The more regions wait together, the fuller are the batches of each width.
constexpr int regions_at_once = 1024;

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
      ranges_(model.ranges),
      intake_(std::make_shared<Intake>(venue.backend->device(), venue.runtime_device, info_.name)),
      programs_(std::make_shared<Programs>(model, options, venue.backend, venue.slots,
                                           std::shared_ptr<Transfer>(intake_, &intake_->transfer()),
                                           log)),
      dispatcher_(std::make_shared<Dispatcher>(info_.name, options.max_queue, log)),
      workers_(dispatcher_, venue.slots, is_concrete(shapes_of(info_.inputs)) ? 0 : compilers,
               venue.backend->device()->surroundings().cpus) {}

void Engine::Impl::submit(const Frame& frame, const RequestOptions& options, Loan loan,
                          Callback done) {
  const RequestPtr request = make_request(options, std::move(done));
  Picture picture{frame, loan};
  if (accept(request, picture, {})) dispatcher_->enqueue({&request, 1});
}

void Engine::Impl::submit(const NamedTensors& inputs, const RequestOptions& options, Loan loan,
                          Callback done) {
  const RequestPtr request = make_request(options, std::move(done));
  if (accept(request, inputs, loan)) dispatcher_->enqueue({&request, 1});
}

void Engine::Impl::submit(const Frame& frame, std::span<const Quad> regions,
                          const RequestOptions& options, ListCallback done) {
  if (!done) fail(ErrorCode::invalid_argument, "the callback is empty");
  if (regions.empty()) return done({});
  const auto results = std::make_shared<std::vector<Result>>(regions.size());
  const auto left = std::make_shared<std::atomic<std::size_t>>(regions.size());
  const auto last = std::make_shared<ListCallback>(std::move(done));
  Picture picture{frame, Loan::for_this_call};
  std::vector<RequestPtr> requests;
  for (std::size_t index = 0; index < regions.size(); ++index) {
    RequestPtr request = make_request(options, [=](Result result) {
      (*results)[index] = std::move(result);
      if (--*left == 0) (*last)(std::move(*results));
    });
    if (accept(request, picture, regions[index])) requests.push_back(std::move(request));
  }
  dispatcher_->enqueue(requests);
}

std::vector<Result> Engine::Impl::infer(std::span<const Frame> frames,
                                        const RequestOptions& options) {
  // The list goes in a batch at a time, and only far enough ahead to keep every slot fed. So its
  // copies overlap the running batches, and take the same memory however long it is.
  const int batch = programs_->max_batch();
  return feed(frames.size(), batch, batch * (venue_.slots + 1), options,
              [&](const RequestPtr& request, std::size_t index) {
                Picture picture{frames[index], Loan::until_released};
                return accept(request, picture, {});
              });
}

std::vector<Result> Engine::Impl::infer(const Frame& frame, std::span<const Quad> regions,
                                        const RequestOptions& options) {
  Picture picture{frame, Loan::until_released};
  return feed(regions.size(), regions_at_once, 2 * regions_at_once, options,
              [&](const RequestPtr& request, std::size_t index) {
                return accept(request, picture, regions[index]);
              });
}

std::vector<Result> Engine::Impl::feed(
    std::size_t count, int chunk, int window, const RequestOptions& options,
    const std::function<bool(const RequestPtr&, std::size_t)>& accept_one) {
  check_may_wait();
  const auto arrived = Clock::now();
  chunk = std::min(chunk, max_queue_);
  window = std::min(window, max_queue_);
  Answers answers(count);
  for (std::size_t first = 0; first < count; first += chunk) {
    std::vector<RequestPtr> requests(std::min<std::size_t>(chunk, count - first));
    for (std::size_t i = 0; i < requests.size(); ++i) {
      requests[i] = make_request(options, answers.callback(first + i), arrived);
    }
    answers.wait_until_pending(window - std::ssize(requests));
    answers.expect(std::ssize(requests));
    for (std::size_t i = 0; i < requests.size(); ++i) {
      if (!accept_one(requests[i], first + i)) requests[i].reset();
    }
    std::erase(requests, nullptr);
    dispatcher_->enqueue(requests);
  }
  return answers.take();
}

Tensor Engine::Impl::prepare(const Frame& frame, Region region) {
  const Route route = programs_->compile(need_of(frame, region));
  return route.program->executable->prepare(intake_->take(frame, Loan::until_released), region);
}

void Engine::Impl::check_may_wait() const {
  if (workers_.is_this_thread()) {
    fail(ErrorCode::invalid_argument, "a callback of {} cannot wait for it; use submit",
         info_.name);
  }
}

EngineStats Engine::Impl::stats() const {
  EngineStats stats{.backend = venue_.backend_name, .device = venue_.device_name};
  if (venue_.overflows) stats.float32_layers = venue_.overflows->layers();
  programs_->add_stats(stats);
  dispatcher_->add_stats(stats);
  return stats;
}

bool Engine::Impl::accept(const RequestPtr& request, Picture& picture, const Region& region) {
  try {
    request->region = region;
    Need need = need_of(picture.given, request->region);
    check_request(head_, request->options);
    dispatcher_->admit(*request);
    if (picture.taken.empty()) picture.taken = intake_->take(picture.given, picture.loan);
    request->frame = picture.taken;
    find_program(*request, std::move(need));
    return true;
  } catch (...) {
    dispatcher_->refuse(request, current_error());
    return false;
  }
}

bool Engine::Impl::accept(const RequestPtr& request, const NamedTensors& inputs, Loan loan) {
  try {
    const std::vector<Tensor> tensors = match_inputs(info_.inputs, inputs, batch_of_one_);
    Need need{shapes_of(tensors)};
    ranges_.check(need.inputs);
    dispatcher_->admit(*request);
    for (const Tensor& tensor : tensors) request->tensors.push_back(intake_->take(tensor, loan));
    find_program(*request, std::move(need));
    return true;
  } catch (...) {
    dispatcher_->refuse(request, current_error());
    return false;
  }
}

Need Engine::Impl::need_of(const Frame& frame, Region& region) const {
  if (!info_.input) throw Error(ErrorCode::invalid_argument, info_.why_no_frames);
  check_not_empty(frame);
  if (region) check_region(frame, *region);
  if (region && info_.input->resize == Resize::fit_height) region = as_line(*region);
  return programs_->need_of(shown_size(frame, region));
}

void Engine::Impl::find_program(Request& request, Need need) {
  if (std::optional<Route> route = programs_->find(need)) {
    request.program = std::move(route->program);
    request.jobs = route->jobs;
  } else {
    request.need = std::move(need);
    request.compile = std::bind_front(&Programs::compile, programs_);
  }
}

}  // namespace framewell
