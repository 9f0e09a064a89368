#pragma once

#include <mutex>
#include <span>

#include "device/buffer_pool.hpp"

namespace framewell {

/// Where one model's results lie while they stay on a GPU. Safe from any thread.
class OutputPool {
 public:
  OutputPool(const std::shared_ptr<Device>& gpu, const std::string& owner);

  /// Dense and unwritten. It may outlive the pool.
  Tensor take(DataType type, const Shape& shape);

 private:
  int gpu_;
  BufferPool blocks_;
  /// What the tensors name as their stream. They are complete when a caller gets them, and naming
  /// the default stream would put their readers behind all of the host program's work.
  std::shared_ptr<Stream> idle_;
};

/// A request's outputs on the GPU. Batches write their rows straight into place, in any order.
/// Safe from any thread.
class GpuOutputs {
 public:
  /// Queues a copy of `count` neighbouring rows, of which `first` is the first, to row `row` of
  /// `rows`. The stream's owner holds this object until the copy has ended.
  void write(OutputPool& pool, Stream& stream, const std::string& name, const TensorView& first,
             std::int64_t row, std::int64_t count, std::int64_t rows);
  /// Once every write has ended. Empty where the back end had no use for it.
  NamedTensors take() { return std::move(tensors_); }

 private:
  std::mutex mutex_;
  NamedTensors tensors_;
};

/// Where a job's outputs go. Without `on_gpu`, or on a back end that works on the host, they go to
/// its Result.
struct Destination {
  std::shared_ptr<GpuOutputs> on_gpu;
  std::int64_t row = 0;
  std::int64_t rows = 1;  ///< The jobs of its request.
};

}  // namespace framewell
