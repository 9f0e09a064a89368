#pragma once

#include <mutex>
#include <vector>

#include "cuda/runtime/gpu.hpp"

namespace framewell::cuda {

class GpuStream final : public Stream {
 public:
  explicit GpuStream(std::shared_ptr<Gpu> gpu);
  GpuStream(std::shared_ptr<Gpu> gpu, cudaStream_t borrowed);
  ~GpuStream() override;

  void* handle() const noexcept override { return stream_; }

  void copy(void* to, const void* from, std::int64_t bytes) override;
  void copy_rows(void* to, std::int64_t to_pitch, const Plane& from, PlaneSize size) override;
  void gather(void* to, const Tensor& from) override;

  void record(Event& event) override;
  void wait(const Event& event) override;
  void finish(Deadline deadline) override;
  void hold(std::shared_ptr<const void> memory) override;

 private:
  using Held = std::vector<std::shared_ptr<const void>>;

  /// An event after all work so far.
  const Event& mark_end();

  std::shared_ptr<Gpu> gpu_;
  Handle<cudaStream_t, cudaStreamDestroy> owned_;
  cudaStream_t stream_ = nullptr;
  std::mutex mutex_;
  std::unique_ptr<Event> end_;
  std::unique_ptr<Held> held_;
};

}  // namespace framewell::cuda
