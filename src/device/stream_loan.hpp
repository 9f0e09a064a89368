#pragma once

#include <memory>

#include "device/device.hpp"

namespace framewell {

/// The public lend_to_stream(), for memory that lies on `device`.
std::shared_ptr<const void> lend(std::shared_ptr<Device> device, const Frame& frame, void* stream);
std::shared_ptr<const void> lend(std::shared_ptr<Device> device, const Tensor& tensor,
                                 void* stream);

/// Lets go now of the memory whose loans are over. A thread does the same within 2 ms.
void collect_loans();

}  // namespace framewell
