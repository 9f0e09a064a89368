#include "backend/cuda_loader.hpp"

#include "core/fail.hpp"
#include "core/os.hpp"

namespace framewell {

const CudaModule& load_cuda_module() {
  constexpr const char* library = "libframewell_cuda.so";
  void* entry = nullptr;
  try {
    entry = os::load_symbol(library, cuda_module_entry, ErrorCode::device_unavailable);
  } catch (const Error& error) {
    fail(error.code(), "Framewell's CUDA module cannot be loaded: {}", error.what());
  }
  const CudaModule* module = reinterpret_cast<CudaModuleEntry>(entry)(cuda_module_version);
  if (module == nullptr) {
    fail(ErrorCode::device_unavailable,
         "{} is from another version of Framewell; install the two together", library);
  }
  return *module;
}

}  // namespace framewell
