#include <framewell/engine.hpp>

#include <algorithm>

#include "engine/engine_impl.hpp"

namespace framewell {
namespace {

/// Takes its own share of the engine, which a callback could otherwise destroy in mid-call.
template <typename Input>
void send(const std::shared_ptr<Engine::Impl>& engine, const Input& input,
          const RequestOptions& options, Loan loan, Engine::Callback done) {
  std::shared_ptr(engine)->submit(input, options, loan, std::move(done));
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
  impl_->check_may_wait();
  return promise_of(impl_, frame, options, Loan::until_released).get();
}

std::vector<Result> Engine::infer(std::span<const Frame> frames,
                                  const RequestOptions& options) const {
  return impl_->infer(frames, options);
}

std::vector<Result> Engine::infer(const Frame& frame, std::span<const Quad> regions,
                                  const RequestOptions& options) const {
  return impl_->infer(frame, regions, options);
}

std::vector<Result> Engine::infer(const Frame& frame, std::span<const Box> regions,
                                  const RequestOptions& options) const {
  return infer(frame, quads_of(regions), options);
}

Result Engine::infer(const NamedTensors& inputs, const RequestOptions& options) const {
  impl_->check_may_wait();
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
  std::shared_ptr(impl_)->submit(frame, regions, options, std::move(done));
}

void Engine::submit(const Frame& frame, std::span<const Box> regions, const RequestOptions& options,
                    ListCallback done) const {
  submit(frame, quads_of(regions), options, std::move(done));
}

Tensor Engine::prepare(const Frame& frame, const std::optional<Quad>& region) const {
  return impl_->prepare(frame, region);
}

std::vector<LayerTime> Engine::profile(int batch) const { return impl_->profile(batch); }

const ModelInfo& Engine::info() const noexcept { return impl_->info(); }

EngineStats Engine::stats() const { return impl_->stats(); }

}  // namespace framewell
