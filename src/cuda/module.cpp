#include <framewell/export.hpp>

#include "backend/cuda_module.hpp"
#include "cuda/backend/cuda_backend.hpp"
#include "cuda/codec/gpu_kit.hpp"
#include "cuda/runtime/gpu.hpp"
#include "cuda/runtime/requirements.hpp"
#include "cuda/warp/spatial/gpu_kernels.hpp"

namespace framewell::cuda {
namespace {

std::string uuid_of(int ordinal) {
  std::string text;
  for (const unsigned char byte : require_gpu(ordinal).uuid.bytes) {
    const std::size_t at = text.size();
    text += fmt::format("{}{:02x}", at == 8 || at == 13 || at == 18 || at == 23 ? "-" : "", byte);
  }
  return text;
}

std::shared_ptr<Device> open_device(int ordinal, std::shared_ptr<Ledger> ledger, const Log& log,
                                    Surroundings surroundings) {
  return Gpu::open(ordinal, std::move(ledger), log, std::move(surroundings));
}

ContextState context_state(int ordinal) {
  const Context::Holders holders = Context::holders(ordinal);
  if (!holders.any) return ContextState::absent;
  return holders.objects > 0 ? ContextState::in_use : ContextState::idle;
}

constexpr CudaModule entry_points{.uuid_of = uuid_of,
                                  .open_device = open_device,
                                  .make_backend = make_backend,
                                  .context_state = context_state,
                                  .reset_context = Context::reset,
                                  .make_warp_kernels = make_warp_kernels,
                                  .make_codec_kit = make_codec_kit};

}  // namespace
}  // namespace framewell::cuda

extern "C" FRAMEWELL_API const framewell::CudaModule* framewell_cuda_module(int version) {
  return version == framewell::cuda_module_version ? &framewell::cuda::entry_points : nullptr;
}
