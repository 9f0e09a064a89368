#include "cuda/runtime/replay.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "device/meter.hpp"

namespace framewell::cuda {

Replay::Replay(Gpu& gpu, Stream& stream, std::function<void()> enqueue, bool use_graph,
               std::string name, Log log)
    : gpu_(gpu.shared_from_this(), &gpu),
      stream_(native(stream)),
      enqueue_(std::move(enqueue)),
      use_graph_(use_graph),
      name_(std::move(name)),
      log_(std::move(log)) {}

Replay::~Replay() {
  if (!graph_) return;
  const Current current(*gpu_);
  graph_.reset();
}

void Replay::launch_only() {
  const Current current(*gpu_);
  if (graph_) return check(cudaGraphLaunch(graph_.get(), stream_), "launching a graph");
  // Libraries load their kernels at the first launch.
  const Meter::Ticket measuring =
      std::exchange(launched_, true) ? nullptr : measure(*gpu_, Overhead::libraries);
  enqueue_checked();
  if (use_graph_) --launches_until_capture_;
}

void Replay::capture_if_due() {
  if (graph_ || launches_until_capture_ > 0) return;
  const Current current(*gpu_);
  try_capture();
}

void Replay::enqueue_checked() {
  clear_last_error();
  enqueue_();
  check(cudaGetLastError(), "launching a kernel");
}

void Replay::capture() {
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "starting a capture");
  std::exception_ptr failure;
  try {
    enqueue_checked();
  } catch (...) {
    failure = std::current_exception();
  }
  // Even a broken capture must be ended, or the stream refuses all further work.
  cudaGraph_t recorded = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream_, &recorded);
  const Handle<cudaGraph_t, cudaGraphDestroy> graph(status == cudaSuccess ? recorded : nullptr);
  if (failure) std::rethrow_exception(failure);
  check(status, "capturing a graph");

  cudaGraphExec_t instance = nullptr;
  check(cudaGraphInstantiate(&instance, graph.get()), "instantiating a graph");
  Handle<cudaGraphExec_t, cudaGraphExecDestroy> executable(instance);
  check(cudaGraphUpload(instance, stream_), "uploading a graph");
  graph_ = std::move(executable);
}

void Replay::try_capture() {
  Meter* const meter = gpu_->surroundings().meter;
  const ContextTurns::Turn turn = meter != nullptr ? meter->turns().for_capture() : nullptr;
  const Meter::Ticket measuring = measure(*gpu_, Overhead::libraries);
  try {
    capture();
    if (failures_ > 0) log_.info("{} now runs as a CUDA graph", name_);
  } catch (...) {
    clear_last_error();
    const Error error = current_error();
    if (error.code() == ErrorCode::device_lost) throw;
    if (failures_ == 0) {
      log_.warning("{} is launched directly until it can be captured as a CUDA graph: {}", name_,
                   error.what());
    }
    failures_ = std::min(failures_ + 1, 10);
    launches_until_capture_ = 1 << failures_;
  }
}

}  // namespace framewell::cuda
