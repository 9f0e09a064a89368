#pragma once

#include <cuda_runtime_api.h>

#include "core/log.hpp"
#include "device/device.hpp"

namespace framewell::cuda {

/// One GPU, in its primary context, with a memory pool of its own.
class Gpu : public Device {
 public:
  static std::shared_ptr<Gpu> open(int ordinal, std::shared_ptr<Ledger> ledger, const Log& log);

  const cudaDeviceProp& properties() const noexcept;
};

/// Makes the GPU's context current, and puts back whatever the thread had. Needed around direct
/// calls of CUDA and its libraries; Device, Stream and Event do it themselves.
class Current {
 public:
  explicit Current(const Gpu& gpu);
  ~Current();
};

/// For streams and events that a Gpu made.
cudaStream_t native(Stream& stream);
cudaEvent_t native(const Event& event);

}  // namespace framewell::cuda
