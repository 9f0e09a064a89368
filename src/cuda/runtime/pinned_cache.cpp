#include "cuda/runtime/pinned_cache.hpp"

#include "cuda/runtime/check.hpp"
#include "device/buffer.hpp"

namespace framewell::cuda {

PinnedCache::~PinnedCache() { trim(); }

std::int64_t PinnedCache::idle_bytes() const {
  const std::lock_guard lock(mutex_);
  return kept_bytes_;
}

void PinnedCache::trim() noexcept {
  std::multimap<std::int64_t, std::byte*> idle;
  {
    const std::lock_guard lock(mutex_);
    idle.swap(kept_);
    kept_bytes_ = 0;
  }
  const Current current(*context_);
  for (const auto& [size, data] : idle) ignore(cudaFreeHost(data));
}

std::byte* PinnedCache::allocate(std::int64_t bytes) {
  const std::int64_t size = size_class(bytes);
  {
    const std::lock_guard lock(mutex_);
    if (const auto block = kept_.extract(size)) {
      kept_bytes_ -= size;
      return block.mapped();
    }
  }
  const Current current(*context_);
  void* data = nullptr;
  const cudaError_t status = cudaHostAlloc(&data, size, cudaHostAllocPortable);
  if (status == cudaErrorMemoryAllocation) {
    clear_last_error();
    return nullptr;
  }
  check(status, "allocating pinned memory");
  return static_cast<std::byte*>(data);
}

void PinnedCache::free(std::byte* data, std::int64_t bytes) noexcept {
  if (keep(data, size_class(bytes))) return;
  const Current current(*context_);
  ignore(cudaFreeHost(data));
}

void PinnedCache::abandon() noexcept {
  const std::lock_guard lock(mutex_);
  kept_.clear();
}

bool PinnedCache::keep(std::byte* data, std::int64_t size) noexcept {
  const std::lock_guard lock(mutex_);
  if (kept_bytes_ + size > spare_bytes) return false;
  try {
    kept_.emplace(size, data);
  } catch (const std::bad_alloc&) {
    return false;
  }
  kept_bytes_ += size;
  return true;
}

}  // namespace framewell::cuda
