#pragma once

#include <memory>
#include <span>
#include <string>

#include <framewell/frame.hpp>
#include <framewell/tensor.hpp>

#include "device/buffer_pool.hpp"
#include "device/device.hpp"
#include "device/staging_ring.hpp"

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
  Transfer(std::shared_ptr<Device> device, const std::string& owner);

  /// Makes all the staging now, which otherwise grows with the number of threads that use it.
  void reserve();

  /// The frame on the device, with the event that makes it ready. Copies only where it must.
  /// Refuses a frame that lies on another GPU, or on a GPU when the device is the host.
  Frame to_device(const Frame& frame, Loan loan);
  DeviceTensor to_device(const Tensor& tensor, Loan loan);

  /// Always a copy, in a pooled buffer. A borrowed GPU frame is copied on the stream that it names,
  /// without a wait; for one with an owner or an event, the call waits until the copy has ended.
  Frame copy(const Frame& frame);

  /// These wait. A host frame comes back as it is.
  Frame to_host(const Frame& frame);
  /// Reads device memory after the work that `stream` holds.
  void download(Stream& stream, const void* from, std::span<std::byte> to);

 private:
  /// Whether the device can read it where it is, and for as long as it needs to.
  bool usable_in_place(const Location& location, bool owned, Loan loan) const;
  /// An event after all the work that the named stream holds now.
  std::shared_ptr<const Event> mark(const Location& location);
  void fill_from_host(Block& block, std::int64_t bytes, const Lane::Fill& fill);
  Frame copy_checked(const Frame& frame);

  std::shared_ptr<Device> device_;
  BufferPool frames_;
  BufferPool host_frames_;
  BufferPool tensors_;
  BufferPool events_;
  StagingRing ring_;
};

}  // namespace framewell
