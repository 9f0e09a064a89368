#include "cuda/runtime/gpu_stream.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "cuda/runtime/strided_copy.hpp"

namespace framewell::cuda {

GpuStream::GpuStream(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)), end_(gpu_->make_event()) {
  const Current current(*gpu_);
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "making a stream");
  owned_.reset(stream_);
}

GpuStream::GpuStream(std::shared_ptr<Gpu> gpu, cudaStream_t borrowed)
    : gpu_(std::move(gpu)), stream_(borrowed) {
  const Current current(*gpu_);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream_, &capture), "using the stream that a location names");
  if (capture != cudaStreamCaptureStatusNone) {
    fail(ErrorCode::invalid_argument,
         "a frame or tensor names a stream that is capturing a graph; pass it after the capture");
  }
}

GpuStream::~GpuStream() {
  if (!owned_ && !held_) return;
  const Current current(*gpu_);
  try {
    gpu_->settle(mark_end());
  } catch (const std::exception&) {
    // A lost GPU runs nothing any more.
  }
  // NOLINTNEXTLINE(bugprone-unused-return-value): a hung GPU may touch that memory at any time.
  if (gpu_->hung()) static_cast<void>(held_.release());
  owned_.reset();
}

void GpuStream::copy(void* to, const void* from, std::int64_t bytes) {
  if (bytes == 0) return;
  const Current current(*gpu_);
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying memory");
}

void GpuStream::copy_rows(void* to, std::int64_t to_pitch, const Plane& from, PlaneSize size) {
  const Current current(*gpu_);
  if (from.pitch >= size.row_bytes) {
    check(cudaMemcpy2DAsync(to, to_pitch, from.data, from.pitch, size.row_bytes, size.rows,
                            cudaMemcpyDefault, stream_),
          "copying a frame");
    return;
  }
  const StridedCopy rows{.to = to,
                         .from = from.data,
                         .element_bytes = 1,
                         .rank = 2,
                         .shape = {size.rows, size.row_bytes},
                         .to_strides = {to_pitch, 1},
                         .from_strides = {from.pitch, 1}};
  check(launch_strided_copy(rows, stream_), "copying a frame");
}

void GpuStream::gather(void* to, const Tensor& from) {
  const TensorView& view = from.view();
  if (from.dense()) return copy(to, view.data, checked_bytes(view.type, view.shape));
  StridedCopy elements{.to = to,
                       .from = view.data,
                       .element_bytes = static_cast<int>(size_of(view.type)),
                       .rank = static_cast<int>(view.shape.size())};
  const Shape dense = dense_strides(view.shape);
  std::copy(view.shape.begin(), view.shape.end(), elements.shape.begin());
  std::copy(dense.begin(), dense.end(), elements.to_strides.begin());
  std::copy(view.strides.begin(), view.strides.end(), elements.from_strides.begin());
  const Current current(*gpu_);
  check(launch_strided_copy(elements, stream_), "copying a strided tensor");
}

void GpuStream::record(Event& event) {
  const Current current(*gpu_);
  check(cudaEventRecord(native(event), stream_), "recording an event");
}

void GpuStream::wait(const Event& event) {
  const Current current(*gpu_);
  check(cudaStreamWaitEvent(stream_, native(event)), "ordering a stream after an event");
}

void GpuStream::finish(Deadline deadline) {
  // Taken first, since what another thread holds from here on may be for later work.
  std::unique_ptr<Held> held;
  {
    const std::lock_guard lock(mutex_);
    held = std::move(held_);
  }
  try {
    const Current current(*gpu_);
    if (!check_done(cudaStreamQuery(stream_))) mark_end().wait(deadline);
  } catch (...) {
    if (held) hold(std::move(held));
    throw;
  }
}

void GpuStream::hold(std::shared_ptr<const void> memory) {
  const std::lock_guard lock(mutex_);
  if (!held_) held_ = std::make_unique<Held>();
  held_->push_back(std::move(memory));
}

const Event& GpuStream::mark_end() {
  const std::lock_guard lock(mutex_);
  if (!end_) end_ = gpu_->make_event();
  record(*end_);
  return *end_;
}

}  // namespace framewell::cuda
