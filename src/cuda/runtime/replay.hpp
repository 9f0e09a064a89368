#pragma once

#include <functional>
#include <string>

#include "cuda/runtime/gpu.hpp"

namespace framewell::cuda {

/// Launches the same work again and again, as one CUDA graph once it has been captured.
///
/// The first launch is direct, so that libraries load what they need, and is followed by a
/// thread-local capture. Where that fails, as when the host program synchronises the device, it
/// says so once, launches directly, and tries again after 2, 4, 8 and at most 1,024 launches.
class Replay {
 public:
  /// `enqueue` must put the same work on `stream` each time. `name` is for the log.
  Replay(Gpu& gpu, Stream& stream, std::function<void()> enqueue, bool use_graph, std::string name,
         Log log);
  Replay(Replay&&) = default;
  Replay& operator=(Replay&&) = delete;
  ~Replay();

  /// Makes the GPU current for `enqueue`. Throws where the work could not be launched.
  void launch() {
    launch_only();
    capture_if_due();
  }
  /// Its two halves. A capture runs nothing, so it needs none of the memory that the work uses.
  void launch_only();
  void capture_if_due();
  bool captured() const noexcept { return graph_ != nullptr; }

 private:
  void enqueue_checked();
  void capture();
  void try_capture();

  std::shared_ptr<const Gpu> gpu_;
  cudaStream_t stream_;
  std::function<void()> enqueue_;
  bool use_graph_;
  std::string name_;
  Log log_;
  Handle<cudaGraphExec_t, cudaGraphExecDestroy> graph_;
  bool launched_ = false;
  int failures_ = 0;
  int launches_until_capture_ = 1;
};

}  // namespace framewell::cuda
