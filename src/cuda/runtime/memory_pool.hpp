#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "cuda/runtime/gpu_event.hpp"

namespace framewell::cuda {

/// GPU memory from a CUDA pool of our own, since the default pool's settings are the host
/// program's. Unlike cudaFree, freeing waits for no other stream. Safe from any thread.
class MemoryPool {
 public:
  /// Once more than this is unused, it goes back to the driver for other programs.
  static constexpr std::int64_t spare_bytes = 128 << 20;

  MemoryPool(std::shared_ptr<const Context> context, int ordinal);
  ~MemoryPool();

  /// Usable at once on any stream. Null means out of memory.
  std::byte* allocate(std::int64_t bytes);
  /// No stream may use it any more.
  void free(std::byte* data, std::int64_t bytes) noexcept;

  /// All that it has from the driver, in use or not.
  std::int64_t reserved_bytes() const;
  /// Gives back what is unused, but for pieces that lie among live buffers.
  void trim();

 private:
  void finish(const GpuEvent& event);

  std::shared_ptr<const Context> context_;
  Handle<cudaMemPool_t, cudaMemPoolDestroy> pool_;
  /// Holds nothing but allocations and frees, so it is never behind.
  Handle<cudaStream_t, cudaStreamDestroy> stream_;
  GpuEvent allocated_;
  std::atomic<std::int64_t> used_bytes_ = 0;
};

}  // namespace framewell::cuda
