#include "device/placement_check.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/frame_event.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

std::string describe(int gpu) {
  return gpu == Location::host ? "in host memory" : fmt::format("on GPU {}", gpu);
}

void check_reach(const Device& device, std::string_view what, const Location& location) {
  if (!location.on_gpu() || location.gpu == device.gpu()) return;
  fail(ErrorCode::invalid_argument,
       "a {} lies on GPU {}, but the work runs on {}; pass it there or in host memory", what,
       location.gpu, device.is_gpu() ? fmt::format("GPU {}", device.gpu()) : "the CPU");
}

void check_bytes(const Device& device, std::string_view what, const Location& location,
                 const void* data, Extent extent) {
  if (const int gpu = device.locate(data).value_or(location.gpu); gpu != location.gpu) {
    fail(ErrorCode::invalid_argument,
         "a {} is said to lie {}, but its pointer lies {}; correct its location", what,
         describe(location.gpu), describe(gpu));
  }
  if (!location.on_gpu()) return;
  for (const std::int64_t offset : {extent.low, extent.high}) {
    if (offset == 0) continue;
    const auto* end = reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(data) + offset);
    if (device.locate(end).value_or(location.gpu) != location.gpu) {
      fail(ErrorCode::invalid_argument,
           "a {} reaches outside its GPU memory; correct its size, pitch or strides", what);
    }
  }
}

}  // namespace

Extent extent_of(const TensorView& view) {
  constexpr double address_space = 0x1p48;
  const std::int64_t size = size_of(view.type);
  Extent extent{.high = size - 1};
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
    const std::int64_t steps = (view.shape[axis] - 1) * size;
    if (std::abs(static_cast<double>(view.strides[axis]) * steps) > address_space) {
      fail(ErrorCode::invalid_argument, "a tensor's stride of {} reaches outside any memory",
           view.strides[axis]);
    }
    (view.strides[axis] < 0 ? extent.low : extent.high) += view.strides[axis] * steps;
  }
  return extent;
}

void check_placement(const Device& device, const Frame& frame) {
  if (frame.empty()) fail(ErrorCode::invalid_argument, "a frame is empty");
  const FrameView& view = frame.view();
  check_reach(device, "frame", view.location);
  if (ready_event(frame) != nullptr) return;  // Framewell made it, or has checked it.
  for (int index = 0; index < layout_of(view.format).planes; ++index) {
    const PlaneSize size = plane_size(view, index);
    const std::int64_t last_row = (size.rows - 1) * view.planes[index].pitch;
    check_bytes(device, "frame", view.location, view.planes[index].data,
                {std::min<std::int64_t>(last_row, 0),
                 std::max<std::int64_t>(last_row, 0) + size.row_bytes - 1});
  }
}

void check_placement(const Device& device, const BytesView& view) {
  if (view.size < 0 || (view.size > 0 && view.data == nullptr)) {
    fail(ErrorCode::invalid_argument, "a buffer of {} bytes {}", view.size,
         view.size < 0 ? "cannot be" : "has a null pointer");
  }
  check_reach(device, "buffer", view.location);
  if (view.size > 0) check_bytes(device, "buffer", view.location, view.data, {0, view.size - 1});
}

void check_placement(const Device& device, const TensorView& view) {
  check_reach(device, "tensor", view.location);
  if (element_count(view.shape) == 0) return;
  check_bytes(device, "tensor", view.location, view.data, extent_of(view));
}

}  // namespace framewell
