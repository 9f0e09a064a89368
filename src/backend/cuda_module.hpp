#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "warp/spatial/kernels.hpp"

namespace framewell {

namespace codec {
struct Kit;
}

/// Of a GPU's primary context.
enum class ContextState {
  absent,
  idle,  ///< No object of Framewell's uses it.
  in_use,
};

/// What libframewell_cuda.so offers. Its functions throw Error.
struct CudaModule {
  /// These two throw ErrorCode::device_unavailable, in one sentence that says what is missing.
  /// The first makes no context.
  std::string (*uuid_of)(int ordinal);
  std::shared_ptr<Device> (*open_device)(int ordinal, std::shared_ptr<Ledger> ledger,
                                         const Log& log, Surroundings surroundings);
  std::shared_ptr<Backend> (*make_backend)(const std::shared_ptr<Device>& device, const Log& log);
  ContextState (*context_state)(int ordinal);
  /// Destroys an idle context, whoever else holds it.
  void (*reset_context)(int ordinal);
  std::unique_ptr<warp::Kernels> (*make_warp_kernels)(const std::shared_ptr<Device>& device);
  codec::Kit (*make_codec_kit)(const std::shared_ptr<Device>& device, const Log& log);
};

/// C++ types cross this boundary, so raise it whenever one of them changes.
inline constexpr int cuda_module_version = 5;

/// The module's one export. Returns null for a version other than its own.
using CudaModuleEntry = const CudaModule* (*)(int version);
inline constexpr const char* cuda_module_entry = "framewell_cuda_module";

}  // namespace framewell
