#pragma once

#include <memory>
#include <string>

#include <framewell/frame.hpp>
#include <framewell/tensor.hpp>

#include "device/device.hpp"

namespace framewell {

/// A dense tensor on a device, complete once `ready` (if any) is.
struct DeviceTensor {
  Tensor tensor;
  std::shared_ptr<const Event> ready;
};

/// How long the memory of a borrowed frame or tensor stays unchanged.
enum class Loan {
  for_this_call,   ///< So it has to be copied.
  until_released,  ///< The lender waits until every copy of the returned value is gone.
};

/// Brings frames and tensors to and from one device, through pooled buffers and a bounded ring of
/// pinned staging, so that a steady load allocates nothing. Safe from any thread; what it returns
/// may outlive it. Whoever reads what it returns holds it until that work has ended.
class Transfer {
 public:
  Transfer(std::shared_ptr<Device> device, std::string owner);

  /// The frame on the device, with the event that makes it ready. Copies only where it must.
  /// Refuses a frame that lies on another GPU, or on a GPU when the device is the host.
  Frame to_device(const Frame& frame, Loan loan);
  DeviceTensor to_device(const Tensor& tensor, Loan loan);

  /// Always a copy, in a pooled buffer. A GPU frame is copied on the stream that it names.
  Frame copy(const Frame& frame);

  /// These wait. A host frame comes back as it is.
  Frame to_host(const Frame& frame);
  /// Reads device memory after the work that `stream` holds.
  void download(Stream& stream, const void* from, std::span<std::byte> to);
};

}  // namespace framewell
