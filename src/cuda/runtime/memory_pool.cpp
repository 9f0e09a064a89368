#include "cuda/runtime/memory_pool.hpp"

namespace framewell::cuda {

MemoryPool::MemoryPool(std::shared_ptr<const Context> context, int ordinal)
    : context_(std::move(context)), finished_(context_) {
  const Current current(*context_);
  const cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned,
                                    .location = {cudaMemLocationTypeDevice, ordinal}};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "making a memory pool");
  pool_.reset(pool);
  // Else every synchronise by the host program would empty it.
  std::uint64_t threshold = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold),
        "making a memory pool");

  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  stream_.reset(stream);
}

MemoryPool::~MemoryPool() {
  const Current current(*context_);
  stream_.reset();
  pool_.reset();
}

std::byte* MemoryPool::allocate(std::int64_t bytes) {
  const Current current(*context_);
  void* data = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, pool_.get(), stream_.get());
  if (status == cudaErrorMemoryAllocation) {
    clear_last_error();
    trim();
    return nullptr;
  }
  check(status, "allocating memory");
  try {
    finish();
  } catch (...) {
    ignore(cudaFreeAsync(data, stream_.get()));
    throw;
  }
  return static_cast<std::byte*>(data);
}

void MemoryPool::free(std::byte* data) noexcept {
  const Current current(*context_);
  ignore(cudaFreeAsync(data, stream_.get()));
  try {
    trim();
  } catch (const std::exception&) {
    // The GPU is lost or hung, which the next use of it reports.
  }
}

std::int64_t MemoryPool::reserved_bytes() const {
  return attribute(cudaMemPoolAttrReservedMemCurrent);
}

std::int64_t MemoryPool::attribute(cudaMemPoolAttr name) const {
  const Current current(*context_);
  std::uint64_t value = 0;
  check(cudaMemPoolGetAttribute(pool_.get(), name, &value), "reading a memory pool's size");
  return static_cast<std::int64_t>(value);
}

void MemoryPool::finish() {
  check(cudaEventRecord(finished_.native(), stream_.get()), "recording an event");
  finished_.wait();
}

void MemoryPool::trim() {
  const std::int64_t used = attribute(cudaMemPoolAttrUsedMemCurrent);
  if (reserved_bytes() <= used + spare_bytes) return;
  finish();  // The driver takes back only what the host has seen freed.
  check(cudaMemPoolTrimTo(pool_.get(), used + spare_bytes / 2), "trimming a memory pool");
}

}  // namespace framewell::cuda
