#pragma once

#include <framewell/warp.hpp>

#include "device/device.hpp"
#include "warp/spatial/array.hpp"

namespace framewell::warp {

/// Which of an array's axes are not spatial.
struct Layout {
  bool batch = false;
  ChannelAxis channels = ChannelAxis::none;

  std::ptrdiff_t before() const { return int{batch} + int{channels == ChannelAxis::first}; }
  std::ptrdiff_t after() const { return int{channels == ChannelAxis::last}; }
};

/// These throw unless the device can use the array, and fill in its strides.
TensorView checked_input(const Device& device, TensorView view, std::string_view role);
TensorView checked_output(const Device& device, const OutputTensor& output);

void check_pixel_type(DataType type, std::string_view role);
void check_apart(const TensorView& output, const TensorView& input, std::string_view role);

/// Throws unless two or three axes are left.
Shape spatial_shape(const Shape& shape, Layout layout);

Array item_of(const TensorView& view, Layout layout, std::int64_t item);

}  // namespace framewell::warp
