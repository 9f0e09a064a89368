#pragma once

#include <memory>
#include <optional>
#include <string>

#include "device/transfer.hpp"

namespace framewell {

/// Brings callers' frames and tensors to where a back end wants them. Safe from any thread.
class Intake {
 public:
  /// `runtime_device` is where the runtime's sources put their frames. Where that is a GPU and the
  /// model runs on the host, what lies there is fetched.
  Intake(const std::shared_ptr<Device>& device, std::shared_ptr<Device> runtime_device,
         const std::string& owner);

  Frame take(const Frame& frame, Loan loan);
  DeviceTensor take(const Tensor& tensor, Loan loan);

  Transfer& transfer() { return transfer_; }

 private:
  Transfer transfer_;
  std::shared_ptr<Device> runtime_device_;
  std::optional<Transfer> from_gpu_;
};

/// Throws ErrorCode::invalid_argument for a frame without a picture.
void check_not_empty(const Frame& frame);

}  // namespace framewell
