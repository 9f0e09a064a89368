#pragma once

#include <map>
#include <memory>
#include <string>

#include "device/transfer.hpp"

namespace framewell {

/// Brings callers' frames and tensors to where a back end wants them. Safe from any thread.
class Intake {
 public:
  /// What lies on one of `other_gpus` is fetched: they are the runtime's, for a model on the host.
  Intake(const std::shared_ptr<Device>& device, std::span<const std::shared_ptr<Device>> other_gpus,
         const std::string& owner);

  Frame take(const Frame& frame, Loan loan);
  DeviceTensor take(const Tensor& tensor, Loan loan);

  Transfer& transfer() { return transfer_; }

 private:
  struct Fetcher {
    Fetcher(const std::shared_ptr<Device>& from, const std::string& owner)
        : gpu(from), transfer(from, owner) {}

    std::shared_ptr<Device> gpu;
    Transfer transfer;
  };

  Transfer transfer_;
  std::map<int, Fetcher> from_gpus_;
};

/// Throws ErrorCode::invalid_argument for a frame without a picture.
void check_not_empty(const Frame& frame);

}  // namespace framewell
