#include <framewell/export.hpp>

#include "backend/cuda_module.hpp"
#include "cuda/backend/cuda_backend.hpp"
#include "cuda/runtime/gpu.hpp"

namespace framewell::cuda {
namespace {

std::shared_ptr<Device> open_device(int ordinal, std::shared_ptr<Ledger> ledger, const Log& log) {
  return Gpu::open(ordinal, std::move(ledger), log);
}

constexpr CudaModule entry_points{.open_device = open_device, .make_backend = make_backend};

}  // namespace
}  // namespace framewell::cuda

extern "C" FRAMEWELL_API const framewell::CudaModule* framewell_cuda_module(int version) {
  return version == framewell::cuda_module_version ? &framewell::cuda::entry_points : nullptr;
}
