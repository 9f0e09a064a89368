#include "cuda/runtime/trace.hpp"

#include <nvtx3/nvToolsExt.h>

namespace framewell::cuda {
namespace {

/// A domain has its own nesting, so a host program's ranges and ours cannot unbalance each other.
nvtxDomainHandle_t trace_domain() {
  static auto* const domain = nvtxDomainCreateA("Framewell");
  return domain;
}

}  // namespace

void push_range(const char* name) noexcept {
  const nvtxEventAttributes_t range{.version = NVTX_VERSION,
                                    .size = sizeof(nvtxEventAttributes_t),
                                    .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                    .message = {.ascii = name}};
  nvtxDomainRangePushEx(trace_domain(), &range);
}

void pop_range() noexcept { nvtxDomainRangePop(trace_domain()); }

}  // namespace framewell::cuda
