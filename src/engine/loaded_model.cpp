#include "engine/loaded_model.hpp"

#include <algorithm>
#include <atomic>

#include "core/fail.hpp"
#include "engine/answers.hpp"

namespace framewell {
namespace {

/// The more regions wait together, the fuller are the batches of each width.
constexpr int regions_at_once = 1024;

RequestPtr make_request(const RequestOptions& options, Engine::Callback done,
                        Clock::time_point arrived = Clock::now()) {
  auto request = std::make_shared<Request>();
  request->options = options;
  request->done = std::move(done);
  request->arrived = arrived;
  if (options.gpu_outputs) request->gpu_outputs = std::make_shared<GpuOutputs>();
  if (options.deadline && *options.deadline < Deadline::max() - arrived) {
    request->deadline = arrived + *options.deadline;
  }
  return request;
}

int gpu_of(const Frame& frame) { return frame.view().location.gpu; }

int gpu_of(const NamedTensors& inputs) {
  int gpu = Location::host;
  for (const auto& [name, tensor] : inputs) gpu = std::max(gpu, tensor.view().location.gpu);
  return gpu;
}

}  // namespace

LoadedModel::LoadedModel(const Model& model, ModelOptions options, std::span<const Venue> venues,
                         std::shared_ptr<health::ModelRecord> record, const Log& log)
    : info_(std::make_shared<const ModelInfo>(model.info)), max_queue_(options.max_queue) {
  static std::atomic<std::uint64_t> loads = 0;
  const Reporting reporting{info_, std::move(record), ++loads, log};
  // One after another, so that the later ones find what the first compiled in the disk cache.
  for (const Venue& venue : venues) {
    replicas_.push_back(std::make_unique<Replica>(model, options, venue, reporting));
    options.on_warmup = nullptr;
  }
}

// A callback may have dropped it, and each replica must know that before any is joined.
LoadedModel::~LoadedModel() {
  const bool in_callback = is_own_thread();
  for (const auto& replica : replicas_) replica->workers().stop(in_callback);
}

Replica& LoadedModel::choose(int gpu) const {
  return **std::ranges::min_element(
      replicas_, {}, [&](const auto& replica) { return replica->venue().admission->rank(gpu); });
}

Replica& LoadedModel::with_room(Replica& chosen, int gpu, Request& request) const {
  if (replicas_.size() == 1 || chosen.hold_place(request)) return chosen;
  for (const auto& other : replicas_) {
    const Admission& admission = *other->venue().admission;
    const bool can_read = gpu == Location::host || gpu == admission.device().gpu();
    if (can_read && !admission.is_lost() && other->hold_place(request)) return *other;
  }
  return chosen;
}

void LoadedModel::submit(const Frame& frame, const RequestOptions& options, Loan loan,
                         Engine::Callback done) {
  const RequestPtr request = make_request(options, std::move(done));
  Picture picture{frame, loan};
  Replica& replica = with_room(choose(gpu_of(frame)), gpu_of(frame), *request);
  if (replica.accept(request, picture, {})) replica.enqueue({&request, 1});
}

void LoadedModel::submit(const NamedTensors& inputs, const RequestOptions& options, Loan loan,
                         Engine::Callback done) {
  const RequestPtr request = make_request(options, std::move(done));
  Replica& replica = with_room(choose(gpu_of(inputs)), gpu_of(inputs), *request);
  if (replica.accept(request, inputs, loan)) replica.enqueue({&request, 1});
}

void LoadedModel::submit(const Frame& frame, std::span<const Quad> regions,
                         const RequestOptions& options, Engine::ListCallback done) {
  if (regions.empty()) return done({});
  const auto results = std::make_shared<std::vector<Result>>(regions.size());
  const auto left = std::make_shared<std::atomic<std::size_t>>(regions.size());
  const auto last = std::make_shared<Engine::ListCallback>(std::move(done));
  Picture picture{frame, Loan::for_this_call};
  Replica* replica = &choose(gpu_of(frame));
  std::map<Replica*, std::vector<RequestPtr>> accepted;
  for (std::size_t index = 0; index < regions.size(); ++index) {
    RequestPtr request = make_request(options, [=](Result result) {
      (*results)[index] = std::move(result);
      if (--*left == 0) std::exchange(*last, nullptr)(std::move(*results));
    });
    replica = &with_room(*replica, gpu_of(frame), *request);
    if (replica->accept(request, picture, regions[index])) accepted[replica].push_back(request);
  }
  for (const auto& [by, its_own] : accepted) by->enqueue(its_own);
}

std::vector<Result> LoadedModel::infer(std::span<const Frame> frames,
                                       const RequestOptions& options) {
  // The list goes in a batch at a time, and only far enough ahead to keep every slot fed. So its
  // copies overlap the running batches, and take the same memory however long it is.
  const int batch = replicas_.front()->max_batch();
  const int window = batch * (slots + 1) * static_cast<int>(replicas_.size());
  return feed(frames.size(), batch, window, options,
              [&](const RequestPtr& request, std::size_t index) {
                Picture picture{frames[index], Loan::until_released};
                const int gpu = gpu_of(frames[index]);
                Replica& replica = with_room(choose(gpu), gpu, *request);
                return replica.accept(request, picture, {}) ? &replica : nullptr;
              });
}

std::vector<Result> LoadedModel::infer(const Frame& frame, std::span<const Quad> regions,
                                       const RequestOptions& options) {
  Picture picture{frame, Loan::until_released};
  Replica* replica = &choose(gpu_of(frame));
  return feed(regions.size(), regions_at_once, 2 * regions_at_once, options,
              [&](const RequestPtr& request, std::size_t index) {
                replica = &with_room(*replica, gpu_of(frame), *request);
                return replica->accept(request, picture, regions[index]) ? replica : nullptr;
              });
}

std::vector<Result> LoadedModel::feed(std::size_t count, int chunk, int window,
                                      const RequestOptions& options, const Accept& accept_one) {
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
    std::map<Replica*, std::vector<RequestPtr>> accepted;
    for (std::size_t i = 0; i < requests.size(); ++i) {
      if (Replica* by = accept_one(requests[i], first + i)) accepted[by].push_back(requests[i]);
    }
    for (const auto& [replica, its_own] : accepted) replica->enqueue(its_own);
  }
  return answers.take();
}

Tensor LoadedModel::prepare(const Frame& frame, const std::optional<Quad>& part,
                            const Correction& correction) {
  return choose(gpu_of(frame)).prepare(frame, part, correction);
}

bool LoadedModel::is_own_thread() const {
  return std::ranges::any_of(replicas_,
                             [](const auto& each) { return each->workers().is_this_thread(); });
}

void LoadedModel::check_may_wait() const {
  if (is_own_thread()) {
    fail(ErrorCode::invalid_argument, "a callback of {} cannot wait for it; use submit",
         info_->name);
  }
}

EngineStats LoadedModel::stats() const {
  const Venue& first = replicas_.front()->venue();
  EngineStats stats{.backend = first.backend_name};
  if (first.overflows) stats.float32_layers = first.overflows->layers();
  for (const auto& replica : replicas_) {
    stats.device +=
        (stats.device.empty() ? "" : ", ") + replica->venue().admission->device().name();
    replica->add_stats(stats);
  }
  return stats;
}

}  // namespace framewell
