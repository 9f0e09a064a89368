#pragma once

#include "device/device.hpp"

namespace framewell {

/// Where the lowest and highest bytes lie, from the pointer.
struct Extent {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// For a view that is not empty, with its strides filled in.
Extent extent_of(const TensorView& view);

/// These throw unless the bytes lie where their Location says, and the device can read them there.
/// A wrong pointer would otherwise crash the process, or lose the GPU for every other caller.
void check_placement(const Device& device, const Frame& frame);
void check_placement(const Device& device, const BytesView& view);
void check_placement(const Device& device, const TensorView& view);
inline void check_placement(const Device& device, const Tensor& tensor) {
  check_placement(device, tensor.view());
}

}  // namespace framewell
