#include "cuda/runtime/trace.hpp"

// This file is the profiler: NVTX calls it through the hook that it has for static ones.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include "cuda/gpu_test.hpp"

namespace framewell::test {
namespace {

thread_local std::vector<std::string> traced;

nvtxDomainHandle_t create_domain(const char* name) {
  static const std::string domain = name;
  return reinterpret_cast<nvtxDomainHandle_t>(const_cast<char*>(domain.c_str()));
}

std::string domain_name(nvtxDomainHandle_t domain) { return reinterpret_cast<char*>(domain); }

int note_push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* range) {
  EXPECT_EQ(range->size, sizeof(*range));
  EXPECT_EQ(range->messageType, NVTX_MESSAGE_TYPE_ASCII);
  traced.push_back(domain_name(domain) + " begins " + range->message.ascii);
  return 0;
}

int note_pop(nvtxDomainHandle_t domain) {
  traced.push_back(domain_name(domain) + " ends");
  return 0;
}

int inject(NvtxGetExportTableFunc_t get_table) {
  const auto* exports =
      static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable calls = nullptr;
  unsigned size = 0;
  if (exports->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &calls, &size) == 0) return 0;
  *calls[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(create_domain);
  *calls[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(note_push);
  *calls[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(note_pop);
  return 1;
}

TEST(Trace, AProfilerSeesRangesInOurDomain) {
  traced.clear();
  cuda::push_range("outer");
  cuda::push_range("inner");
  cuda::pop_range();
  cuda::pop_range();
  EXPECT_THAT(traced, testing::ElementsAre("Framewell begins outer", "Framewell begins inner",
                                           "Framewell ends", "Framewell ends"));
}

using GpuTrace = GpuTest;

TEST_F(GpuTrace, AScopeIsARange) {
  traced.clear();
  { const TraceRange range(*gpu, "batch"); }
  EXPECT_THAT(traced, testing::ElementsAre("Framewell begins batch", "Framewell ends"));
}

}  // namespace

extern "C" {
NvtxInitializeInjectionNvtxFunc_t InitializeInjectionNvtx2_fnptr = inject;
}

}  // namespace framewell::test
