#include <framewell/engine.hpp>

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

Tensor Engine::prepare(const Frame& frame, const std::optional<Quad>& /*region*/) const {
  return impl_->prepare(frame);
}

std::vector<LayerTime> Engine::profile(int batch) const { return impl_->profile(batch); }

const ModelInfo& Engine::info() const noexcept { return impl_->info(); }

EngineStats Engine::stats() const { return impl_->stats(); }

}  // namespace framewell
