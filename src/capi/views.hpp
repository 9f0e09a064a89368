#pragma once

#include <framewell/tensor.hpp>
#include <framewell/video.hpp>

#include "capi/handles.hpp"

/// The caller's memory as frames and tensors, and back.
namespace framewell::capi {

struct FrameObject : Object {
  static constexpr Kind kind = Kind::frame;
  explicit FrameObject(SourceFrame held) : picture(std::move(held)) {}

  const SourceFrame picture;
};

using TensorObject = Held<Kind::tensor, NamedTensors::value_type>;

Location location_of(const fw_location& location);
fw_location c_location(const Location& location);

/// Refuses unless the bytes from `first` up to `end` lie among the `bytes` of an argument.
void check_within(std::int64_t first, std::int64_t end, std::int64_t bytes, std::string_view name);

/// With no planes.
FrameView frame_view_of(const fw_frame_info& info);
fw_frame_info c_frame_info(const FrameView& view, std::int64_t index, double time);

TensorView tensor_view_of(const fw_tensor_info& info, const void* data, std::int64_t bytes,
                          std::string_view name);

}  // namespace framewell::capi
