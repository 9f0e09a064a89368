#include <framewell/engine.hpp>

#include <algorithm>

#include "core/fail.hpp"
#include "engine/engine_impl.hpp"

namespace framewell {
namespace {

/// Keeps the engine's user waiting at its end until the callback has run and is gone.
template <typename Value>
std::function<void(Value)> leased(std::function<void(Value)> done, const Engine::Impl* engine,
                                  const Lease& lease) {
  if (!done) fail(ErrorCode::invalid_argument, "the callback is empty");
  return [engine, call = std::pair(lease, std::move(done))](Value value) {
    const Engine::Impl::InCallback mark(engine);
    call.second(std::move(value));
  };
}

/// Takes its own share of the engine, which a callback could otherwise destroy in mid-call.
template <typename Input>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
void send(std::shared_ptr<Engine::Impl> engine, const Input& input, const RequestOptions& options,
          Loan loan, Engine::Callback done) {
  const Lease lease = engine->lease();
  lease->submit(input, options, loan, leased(std::move(done), engine.get(), lease));
}

template <typename Input>
std::future<Result> promise_of(const std::shared_ptr<Engine::Impl>& engine, const Input& input,
                               const RequestOptions& options, Loan loan) {
  const auto promise = std::make_shared<std::promise<Result>>();
  std::future<Result> future = promise->get_future();
  send(engine, input, options, loan, [promise](Result result) {
    if (result.error) {
      promise->set_exception(std::make_exception_ptr(*result.error));
    } else {
      promise->set_value(std::move(result));
    }
  });
  return future;
}

std::vector<Quad> quads_of(std::span<const Box> boxes) {
  std::vector<Quad> quads(boxes.size());
  std::ranges::transform(boxes, quads.begin(), [](const Box& box) {
    // One that is inside out would be a valid quadrilateral, upside down or mirrored.
    return quad_of(
        {box.left, box.top, std::max(box.right, box.left), std::max(box.bottom, box.top)});
  });
  return quads;
}

}  // namespace

Engine::Engine(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

Result Engine::infer(const Frame& frame, const RequestOptions& options) const {
  impl_->lease()->check_may_wait();
  return promise_of(impl_, frame, options, Loan::until_released).get();
}

std::vector<Result> Engine::infer(std::span<const Frame> frames,
                                  const RequestOptions& options) const {
  return impl_->lease()->infer(frames, options);
}

std::vector<Result> Engine::infer(const Frame& frame, std::span<const Quad> regions,
                                  const RequestOptions& options) const {
  return impl_->lease()->infer(frame, regions, options);
}

std::vector<Result> Engine::infer(const Frame& frame, std::span<const Box> regions,
                                  const RequestOptions& options) const {
  return infer(frame, quads_of(regions), options);
}

Result Engine::infer(const NamedTensors& inputs, const RequestOptions& options) const {
  impl_->lease()->check_may_wait();
  return promise_of(impl_, inputs, options, Loan::until_released).get();
}

std::future<Result> Engine::submit(const Frame& frame, const RequestOptions& options) const {
  return promise_of(impl_, frame, options, Loan::for_this_call);
}

std::future<Result> Engine::submit(const NamedTensors& inputs,
                                   const RequestOptions& options) const {
  return promise_of(impl_, inputs, options, Loan::for_this_call);
}

void Engine::submit(const Frame& frame, const RequestOptions& options, Callback done) const {
  send(impl_, frame, options, Loan::for_this_call, std::move(done));
}

void Engine::submit(const NamedTensors& inputs, const RequestOptions& options,
                    Callback done) const {
  send(impl_, inputs, options, Loan::for_this_call, std::move(done));
}

std::future<std::vector<Result>> Engine::submit(const Frame& frame, std::span<const Quad> regions,
                                                const RequestOptions& options) const {
  const auto promise = std::make_shared<std::promise<std::vector<Result>>>();
  auto future = promise->get_future();
  submit(frame, regions, options,
         [promise](std::vector<Result> results) { promise->set_value(std::move(results)); });
  return future;
}

std::future<std::vector<Result>> Engine::submit(const Frame& frame, std::span<const Box> regions,
                                                const RequestOptions& options) const {
  return submit(frame, quads_of(regions), options);
}

void Engine::submit(const Frame& frame, std::span<const Quad> regions,
                    const RequestOptions& options, ListCallback done) const {
  const std::shared_ptr engine = impl_;
  const Lease lease = engine->lease();
  lease->submit(frame, regions, options, leased(std::move(done), engine.get(), lease));
}

void Engine::submit(const Frame& frame, std::span<const Box> regions, const RequestOptions& options,
                    ListCallback done) const {
  submit(frame, quads_of(regions), options, std::move(done));
}

Tensor Engine::prepare(const Frame& frame, const std::optional<Quad>& region,
                       const Correction& correction) const {
  return impl_->lease()->prepare(frame, region, correction);
}

std::vector<LayerTime> Engine::profile(int batch) const { return impl_->lease()->profile(batch); }

void Engine::reload(const std::filesystem::path& model, const ModelOptions& options) const {
  impl_->reload(model, options);
}

void Engine::reload(const std::filesystem::path& model) const { impl_->reload(model, {}); }

ModelInfo Engine::info() const { return impl_->lease()->info(); }

EngineStats Engine::stats() const { return impl_->lease()->stats(); }

}  // namespace framewell
