#include "cuda/runtime/memory_pool.hpp"

namespace framewell::cuda {

MemoryPool::MemoryPool(std::shared_ptr<const Context> context, int ordinal)
    : context_(std::move(context)), allocated_(context_) {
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
    finish(allocated_);
  } catch (...) {
    ignore(cudaFreeAsync(data, stream_.get()));
    throw;
  }
  used_bytes_ += bytes;
  return static_cast<std::byte*>(data);
}

void MemoryPool::free(std::byte* data, std::int64_t bytes) noexcept {
  const Current current(*context_);
  ignore(cudaFreeAsync(data, stream_.get()));
  used_bytes_ -= bytes;
  try {
    if (reserved_bytes() > used_bytes_ + spare_bytes) trim();
  } catch (const std::exception&) {
    // The GPU is lost or hung, which the next use of it reports.
  }
}

std::int64_t MemoryPool::reserved_bytes() const {
  const Current current(*context_);
  std::uint64_t value = 0;
  check(cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrReservedMemCurrent, &value),
        "reading a memory pool's size");
  return static_cast<std::int64_t>(value);
}

void MemoryPool::finish(const GpuEvent& event) {
  check(cudaEventRecord(event.native(), stream_.get()), "recording an event");
  event.wait();
}

void MemoryPool::trim() {
  const Current current(*context_);
  // The driver takes back only what a synchronise has seen freed. This one has nothing to wait for.
  const GpuEvent freed(context_);
  finish(freed);
  check(cudaEventSynchronize(freed.native()), "trimming a memory pool");
  check(cudaMemPoolTrimTo(pool_.get(), 0), "trimming a memory pool");
}

}  // namespace framewell::cuda
