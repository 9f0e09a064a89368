#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace framewell {

/// What libframewell_cuda.so offers. Its functions throw Error.
struct CudaModule {
  /// Throws ErrorCode::device_unavailable, in one sentence that says what is missing.
  std::shared_ptr<Device> (*open_device)(int ordinal, std::shared_ptr<Ledger> ledger,
                                         const Log& log);
  std::shared_ptr<Backend> (*make_backend)(const std::shared_ptr<Device>& device, const Log& log);
};

/// C++ types cross this boundary, so raise it whenever one of them changes.
inline constexpr int cuda_module_version = 2;

/// The module's one export. Returns null for a version other than its own.
using CudaModuleEntry = const CudaModule* (*)(int version);
inline constexpr const char* cuda_module_entry = "framewell_cuda_module";

}  // namespace framewell
