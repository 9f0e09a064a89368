#pragma once

#include "core/event.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/context.hpp"
#include "cuda/runtime/handle.hpp"

namespace framewell::cuda {

class GpuEvent final : public Event {
 public:
  explicit GpuEvent(std::shared_ptr<const Context> context, unsigned flags = cudaEventDisableTiming)
      : context_(std::move(context)) {
    const Current current(*context_);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, flags), "making an event");
    event_.reset(event);
  }

  ~GpuEvent() override {
    const Current current(*context_);
    event_.reset();
  }

  cudaEvent_t native() const noexcept { return event_.get(); }

  bool done() const override {
    const Current current(*context_);
    return check_done(cudaEventQuery(native()));
  }

 private:
  std::shared_ptr<const Context> context_;
  Handle<cudaEvent_t, cudaEventDestroy> event_;
};

}  // namespace framewell::cuda
