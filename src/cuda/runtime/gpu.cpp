#include "cuda/runtime/gpu.hpp"

#include <libavutil/hwcontext_cuda.h>

#include "core/fail.hpp"
#include "cuda/runtime/gpu_stream.hpp"
#include "cuda/runtime/requirements.hpp"
#include "cuda/runtime/strided_copy.hpp"
#include "cuda/runtime/trace.hpp"
#include "device/meter.hpp"

namespace framewell::cuda {

std::shared_ptr<Gpu> Gpu::open(int ordinal, std::shared_ptr<Ledger> ledger, const Log& log,
                               Surroundings surroundings) {
  Meter* const meter = surroundings.meter;
  const bool makes_context = meter != nullptr && !Context::holders(ordinal).any;
  Meter::Ticket measuring =
      meter != nullptr ? meter->measure(makes_context ? Overhead::context : Overhead::libraries)
                       : nullptr;
  auto gpu = std::make_shared<Gpu>(Key(), ordinal, std::move(ledger), std::move(surroundings));
  const cudaDeviceProp& properties = gpu->properties();
  const Current current(*gpu);
  const cudaError_t status = load_strided_copy();
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
    clear_last_error();
    fail(ErrorCode::device_unavailable,
         "this build has no code for GPU {} ({}); build again with CUDAARCHS={}{}", ordinal,
         gpu->name(), properties.major, properties.minor);
  }
  check(status, "loading a kernel");
  measuring.reset();
  log.info("GPU {}: {}, compute capability {}.{}, {:.0f} MiB", ordinal, gpu->name(),
           properties.major, properties.minor,
           mebibytes(static_cast<std::int64_t>(properties.totalGlobalMem)));
  return gpu;
}

Gpu::Gpu(Key /*key*/, int ordinal, std::shared_ptr<Ledger> ledger, Surroundings surroundings)
    : Device(std::move(ledger), gpu_patience, std::move(surroundings)),
      ordinal_(ordinal),
      properties_(require_gpu(ordinal)),
      context_(std::make_shared<Context>(ordinal)),
      pool_(context_, ordinal),
      pinned_(context_) {
  Meter* const meter = this->surroundings().meter;
  if (meter == nullptr) return;
  metered_ = meter->add_pools({.ledger = [this] { return this->ledger().report(); },
                               .reserved_bytes = [this] { return pool_.reserved_bytes(); },
                               .idle_pinned_bytes = [this] { return pinned_.idle_bytes(); },
                               .trim =
                                   [this] {
                                     if (hung()) return;
                                     pool_.trim();
                                     pinned_.trim();
                                   }});
}

Gpu::~Gpu() {
  if (hung()) pinned_.abandon();
  try {
    // Once the meter no longer reads the pool, it would take what is left there for overhead.
    if (!hung()) pool_.trim();
    closing_ = measure(*this, Overhead::libraries);
  } catch (const std::exception&) {
    // The GPU is lost, which the next use of it reports.
  }
}

std::unique_ptr<Stream> Gpu::make_stream() {
  return std::make_unique<GpuStream>(std::static_pointer_cast<Gpu>(shared_from_this()));
}

std::unique_ptr<Stream> Gpu::borrow_stream(void* handle) {
  return std::make_unique<GpuStream>(std::static_pointer_cast<Gpu>(shared_from_this()),
                                     static_cast<cudaStream_t>(handle));
}

std::unique_ptr<Event> Gpu::make_event() { return std::make_unique<GpuEvent>(context_); }

std::unique_ptr<Event> Gpu::make_timing_event() {
  return std::make_unique<GpuEvent>(context_, cudaEventDefault);
}

std::optional<int> Gpu::locate(const void* pointer) const {
  const Current current(*this);
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "finding where a pointer lies");
  if (attributes.type == cudaMemoryTypeManaged) return std::nullopt;
  return attributes.type == cudaMemoryTypeDevice ? attributes.device : Location::host;
}

void Gpu::attach_decoder(void* av_cuda_device_context, Stream& stream) {
  auto& decoder = *static_cast<AVCUDADeviceContext*>(av_cuda_device_context);
  decoder.cuda_ctx = context_->native();
  decoder.stream = native(stream);
}

void Gpu::begin_range(const char* name) const noexcept { push_range(name); }

void Gpu::end_range() const noexcept { pop_range(); }

std::byte* Gpu::obtain(MemoryKind kind, std::int64_t bytes) {
  if (kind == MemoryKind::host) return Device::obtain(kind, bytes);
  if (kind == MemoryKind::pinned) return pinned_.allocate(bytes);
  // Refused here, as the pool would take all the memory there is before it gave up.
  if (static_cast<std::size_t>(bytes) > properties_.totalGlobalMem) return nullptr;
  return pool_.allocate(bytes);
}

void Gpu::give_back(MemoryKind kind, std::byte* data, std::int64_t bytes) noexcept {
  if (kind == MemoryKind::host) return Device::give_back(kind, data, bytes);
  if (kind == MemoryKind::pinned) return pinned_.free(data, bytes);
  pool_.free(data, bytes);
}

std::string Gpu::describe_room(MemoryKind kind) const {
  if (kind != MemoryKind::gpu) return {};
  const Current current(*this);
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total), "reading how much memory is free");
  return fmt::format(" on GPU {}, which has {:.0f} of {:.0f} MiB free", ordinal_,
                     mebibytes(static_cast<std::int64_t>(available)),
                     mebibytes(static_cast<std::int64_t>(total)));
}

}  // namespace framewell::cuda
