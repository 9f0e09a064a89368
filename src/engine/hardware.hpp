#pragma once

#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "codec/kit.hpp"

namespace framewell {

struct Accelerator {
  std::shared_ptr<Device> device;
  /// One for all models, since each pair of cuDNN and cuBLAS handles leaves 39 KB of heap behind.
  std::shared_ptr<Backend> cuda;
  std::string uuid;
  codec::Kit codecs;
};

/// What a runtime runs on.
struct Hardware {
  std::shared_ptr<Device> host;
  std::vector<Accelerator> gpus;
  bool automatic = false;  ///< The user lets work fall from the GPU to the CPU.
  std::string why_no_gpu;  ///< Where an automatic choice found none.

  const std::shared_ptr<Device>& best() const { return gpus.empty() ? host : gpus.front().device; }
};

/// See RuntimeOptions::devices.
Hardware open_hardware(const std::string& devices, const std::shared_ptr<Ledger>& ledger,
                       const Log& log, bool pin_threads = true);

}  // namespace framewell
