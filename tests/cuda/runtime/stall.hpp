#pragma once

#include <atomic>
#include <future>

#include "cuda/runtime/check.hpp"
#include "cuda/runtime/gpu.hpp"

namespace framewell::test {

/// Holds a stream up until it is released. It gives up by itself after a while, so that a call
/// which wrongly waits for the stream fails its test instead of hanging it.
class Stall {
 public:
  explicit Stall(Stream& stream) : stream_(stream) {
    cuda::check(cudaLaunchHostFunc(cuda::native(stream), block, this), "stalling a stream");
  }
  ~Stall() {
    release();
    stream_.finish();
  }

  bool holding() const { return holding_; }
  void release() {
    if (holding_.exchange(false)) released_.set_value();
  }

 private:
  static void block(void* self) {
    auto& stall = *static_cast<Stall*>(self);
    stall.future_.wait_for(std::chrono::seconds(3));
    stall.holding_ = false;
  }

  Stream& stream_;
  std::atomic<bool> holding_ = true;
  std::promise<void> released_;
  std::future<void> future_ = released_.get_future();
};

}  // namespace framewell::test
