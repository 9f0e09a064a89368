#include "capi/views.hpp"

#include <framewell/limits.hpp>

namespace framewell::capi {
namespace {

/// a * b + c, for sizes that the caller chose.
std::int64_t checked_sum(std::int64_t a, std::int64_t b, std::int64_t c, std::string_view name) {
  std::int64_t sum = 0;
  if (__builtin_mul_overflow(a, b, &sum) || __builtin_add_overflow(sum, c, &sum)) {
    refuse(FW_LIMIT_EXCEEDED, "the shape and strides of {} reach past 2^63 bytes", name);
  }
  return sum;
}

}  // namespace

Location location_of(const fw_location& location) {
  if (location.on_gpu == 0) {
    if (location.gpu == 0 && location.stream == 0) return {};
    refuse(FW_INVALID_ARGUMENT, "a location names a GPU or a stream, but its on_gpu is 0");
  }
  if (location.on_gpu != 1) {
    refuse(FW_INVALID_ARGUMENT, "a location's on_gpu is {}; give 0 or 1", location.on_gpu);
  }
  if (location.gpu < 0) refuse(FW_INVALID_ARGUMENT, "there is no GPU {}", location.gpu);
  return {location.gpu, reinterpret_cast<void*>(location.stream)};
}

fw_location c_location(const Location& location) {
  if (!location.on_gpu()) return {};
  return {1, location.gpu, reinterpret_cast<std::uint64_t>(location.stream)};
}

void check_within(std::int64_t first, std::int64_t end, std::int64_t bytes, std::string_view name) {
  if (first < 0) {
    refuse(FW_INVALID_ARGUMENT, "{} would be used from byte {}; check the offsets", name, first);
  }
  if (end > bytes) refuse(FW_TOO_SHORT, "{} has {} bytes, and {} are needed", name, bytes, end);
}

FrameView frame_view_of(const fw_frame_info& info) {
  return {.format = enum_of<PixelFormat>(info.format, "pixel format"),
          .width = info.width,
          .height = info.height,
          .location = location_of(info.location),
          .matrix = enum_of<ColorMatrix>(info.matrix, "colour matrix"),
          .range = info.full_range != 0 ? ColorRange::full : ColorRange::limited,
          .rotation = info.rotation,
          .mirrored = info.mirrored != 0,
          .bits = info.bits};
}

fw_frame_info c_frame_info(const FrameView& view, std::int64_t index, double time) {
  fw_frame_info info{.format = static_cast<std::int32_t>(view.format),
                     .width = view.width,
                     .height = view.height,
                     .matrix = static_cast<std::int32_t>(view.matrix),
                     .full_range = view.range == ColorRange::full,
                     .rotation = view.rotation,
                     .mirrored = view.mirrored,
                     .bits = view.bits,
                     .location = c_location(view.location),
                     .index = index,
                     .time = time};
  for (std::size_t i = 0; i < view.planes.size() && view.planes[i].data != nullptr; ++i) {
    info.offsets[i] = reinterpret_cast<std::intptr_t>(view.planes[i].data) -
                      reinterpret_cast<std::intptr_t>(view.planes[0].data);
    info.pitches[i] = view.planes[i].pitch;
  }
  return info;
}

TensorView tensor_view_of(const fw_tensor_info& info, const void* data, std::int64_t bytes,
                          std::string_view name) {
  check_array(data, bytes, name);
  if (info.rank < 0 || info.rank > limits::tensor_rank) {
    refuse(FW_INVALID_ARGUMENT, "{} has a rank of {}; it must be from 0 to {}", name, info.rank,
           limits::tensor_rank);
  }
  TensorView view{.type = enum_of<DataType>(info.type, "element type"),
                  .shape = Shape(info.shape, info.shape + info.rank),
                  .data = data,
                  .strides = Shape(info.strides, info.strides + info.rank),
                  .location = location_of(info.location)};
  const bool dense = std::ranges::count(view.strides, 0) == info.rank;
  if (dense) view.strides.clear();
  for (const std::int64_t side : view.shape) {
    if (side < 0) refuse(FW_INVALID_ARGUMENT, "{} has a side of {}", name, side);
  }
  if (std::ranges::count(view.shape, 0) > 0) return view;

  std::int64_t lowest = 0;  // In elements from the first, as is the next.
  std::int64_t end = 1;
  for (int axis = 0; axis < info.rank; ++axis) {
    const std::int64_t stride = dense ? end : view.strides[axis];
    std::int64_t& edge = stride < 0 ? lowest : end;
    edge = checked_sum(view.shape[axis] - 1, stride, edge, name);
  }
  check_within(checked_sum(lowest, size_of(view.type), info.offset, name),
               checked_sum(end, size_of(view.type), info.offset, name), bytes, name);
  view.data = static_cast<const std::byte*>(data) + info.offset;
  return view;
}

}  // namespace framewell::capi
