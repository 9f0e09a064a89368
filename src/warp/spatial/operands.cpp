#include "warp/spatial/operands.hpp"

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "device/placement_check.hpp"

namespace framewell::warp {

TensorView checked_input(const Device& device, TensorView view, std::string_view role) {
  check_rank(view.shape);
  const std::int64_t count = element_count(view.shape);
  if (count == 0) {
    fail(ErrorCode::invalid_argument, "the {} is empty: its shape is {}", role,
         to_string(view.shape));
  }
  if (count > limits::warp_elements ||
      std::ranges::any_of(view.shape, [](std::int64_t side) { return side > limits::warp_side; })) {
    fail(ErrorCode::limit_exceeded,
         "the {}'s shape {} is past the limit of {} a side, or {} in all", role,
         to_string(view.shape), limits::warp_side, limits::warp_elements);
  }
  if (view.data == nullptr) fail(ErrorCode::invalid_argument, "the {} has no data", role);
  if (reinterpret_cast<std::uintptr_t>(view.data) % size_of(view.type) != 0) {
    fail(ErrorCode::invalid_argument, "the {}'s data is not aligned to {} bytes", role,
         size_of(view.type));
  }
  if (view.strides.empty()) view.strides = dense_strides(view.shape);
  if (view.strides.size() != view.shape.size()) {
    fail(ErrorCode::invalid_argument, "the {} has {} axes but {} strides", role, view.shape.size(),
         view.strides.size());
  }
  // NumPy lets an axis of one element have any stride.
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
    if (view.shape[axis] == 1) view.strides[axis] = 0;
  }
  check_placement(device, view);
  return view;
}

TensorView checked_output(const Device& device, const OutputTensor& output) {
  TensorView view = checked_input(
      device, {output.type, output.shape, output.data, output.strides, output.location}, "output");
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
    if (view.shape[axis] == 1 || view.strides[axis] != 0) continue;
    fail(ErrorCode::invalid_argument, "the output's axis {} has a stride of zero", axis);
  }
  return view;
}

void check_pixel_type(DataType type, std::string_view role) {
  using enum DataType;
  for (const DataType known : {uint8, int16, uint16, int32, float16, float32}) {
    if (type == known) return;
  }
  fail(ErrorCode::invalid_argument,
       "the {} is {}; convert it to uint8, int16, uint16, int32, float16 or float32", role,
       to_string(type));
}

void check_apart(const TensorView& output, const TensorView& input, std::string_view role) {
  const Extent written = extent_of(output);
  const Extent used = extent_of(input);
  const std::intptr_t gap =
      reinterpret_cast<std::intptr_t>(input.data) - reinterpret_cast<std::intptr_t>(output.data);
  if (gap + used.low > written.high || gap + used.high < written.low) return;
  fail(ErrorCode::invalid_argument, "the output overlaps the {}; give it memory of its own", role);
}

Shape spatial_shape(const Shape& shape, Layout layout) {
  const std::ptrdiff_t rank = std::ssize(shape) - layout.before() - layout.after();
  if (rank != 2 && rank != 3) {
    fail(ErrorCode::invalid_argument,
         "a warp takes 2 or 3 spatial axes, and the input is {} with {} batch axis and {} channel "
         "axis",
         to_string(shape), layout.batch ? "a" : "no",
         layout.channels == ChannelAxis::none ? "no" : "a");
  }
  return {shape.begin() + layout.before(), shape.end() - layout.after()};
}

Array item_of(const TensorView& view, Layout layout, std::int64_t item) {
  const std::int64_t size = size_of(view.type);
  Array array{.data = static_cast<std::byte*>(const_cast<void*>(view.data)), .type = view.type};
  if (layout.batch) array.data += item * view.strides[0] * size;
  const std::ptrdiff_t end = std::ssize(view.shape) - layout.after();
  for (std::ptrdiff_t axis = layout.before(); axis < end; ++axis) {
    array.side[3 - end + axis] = static_cast<int>(view.shape[axis]);
    array.stride[3 - end + axis] = view.strides[axis] * size;
  }
  if (layout.channels != ChannelAxis::none) {
    const std::ptrdiff_t axis = layout.channels == ChannelAxis::last ? end : layout.before() - 1;
    array.channels = static_cast<int>(view.shape[axis]);
    array.channel_stride = view.strides[axis] * size;
  }
  return array;
}

}  // namespace framewell::warp
