#include "capi/runtime.hpp"
#include "capi/views.hpp"

namespace framewell::capi {
namespace {

/// `packed` has its planes end to end, so its pitches are its rows' bytes.
std::int64_t rows_of(const FrameView& packed, std::size_t plane) {
  const auto& [luma, first, second] = packed.planes;
  if (plane == 0) return packed.height;
  if (second.data == nullptr) return (packed.height + 1) / 2;
  return (static_cast<const char*>(second.data) - static_cast<const char*>(first.data)) /
         first.pitch;
}

/// Where a frame's planes lie, in bytes from its `data`.
struct Reach {
  std::array<std::int64_t, 3> tops{};
  std::array<std::int64_t, 3> pitches{};  ///< 0 for a plane that it lacks.
  std::int64_t first = 0;
  std::int64_t end = 0;
};

/// A Frame fills in what is left open and reads no pixel, so one at a made-up address tells.
Reach reach_of(const fw_frame_info& info) {
  constexpr std::int64_t origin = std::int64_t{1} << 56;
  const auto at = [](std::int64_t offset) {
    if (offset < 0 || offset > origin)
      refuse(FW_INVALID_ARGUMENT, "a plane's offset is {}", offset);
    return reinterpret_cast<const void*>(origin + offset);
  };
  FrameView view = frame_view_of(info);
  view.planes[0].data = at(info.offsets[0]);
  const FrameView packed = Frame(view).view();
  const auto planes = std::ranges::count_if(packed.planes, [](auto p) { return p.pitch != 0; });
  for (int plane = 0; plane < planes; ++plane) {
    if (info.offsets[plane] != 0) view.planes[plane].data = at(info.offsets[plane]);
    view.planes[plane].pitch = info.pitches[plane];
  }
  view = Frame(view).view();
  Reach reach;
  for (int plane = 0; plane < planes; ++plane) {
    const std::int64_t top = reinterpret_cast<std::int64_t>(view.planes[plane].data) - origin;
    const std::int64_t bottom = top + view.planes[plane].pitch * (rows_of(packed, plane) - 1);
    reach.tops[plane] = top;
    reach.pitches[plane] = view.planes[plane].pitch;
    reach.first = std::min({reach.first, top, bottom});
    reach.end = std::max(reach.end, std::max(top, bottom) + packed.planes[plane].pitch);
  }
  return reach;
}

SourceFrame borrowed_frame(const fw_frame_info* given, const void* data, std::int64_t bytes) {
  const auto info = struct_of(given, "info");
  check_array(data, bytes, "data");
  const Reach reach = reach_of(info);
  check_within(reach.first, reach.end, bytes, "data");
  FrameView view = frame_view_of(info);
  for (std::size_t plane = 0; plane < view.planes.size() && reach.pitches[plane] != 0; ++plane) {
    view.planes[plane] = {static_cast<const char*>(data) + reach.tops[plane], reach.pitches[plane]};
  }
  return {.frame = Frame(view), .index = info.index, .time = info.time};
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_frame_bytes(const fw_frame_info* info, int64_t* bytes, fw_error* error) {
  return guarded(error, [&] { *required(bytes, "bytes") = reach_of(struct_of(info, "info")).end; });
}

fw_status fw_frame_borrow(fw_runtime runtime, const fw_frame_info* info, const void* data,
                          int64_t bytes, fw_frame* frame, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(frame, "frame");
    const Use<RuntimeObject> owner(runtime);
    made = adopt(owner, std::make_unique<FrameObject>(borrowed_frame(info, data, bytes)));
  });
}

fw_status fw_frame_copy(fw_runtime runtime, const fw_frame_info* info, const void* data,
                        int64_t bytes, fw_frame* frame, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(frame, "frame");
    const Use<RuntimeObject> owner(runtime);
    SourceFrame picture = borrowed_frame(info, data, bytes);
    picture.frame = owner->value.upload(picture.frame);
    made = adopt(owner, std::make_unique<FrameObject>(std::move(picture)));
  });
}

fw_status fw_frame_describe(fw_frame frame, fw_frame_info* info, const void** data,
                            fw_error* error) {
  return guarded(error, [&] {
    const Use<FrameObject> held(frame);
    const SourceFrame& picture = held->picture;
    Structs(info, 1, "info").write(c_frame_info(picture.frame.view(), picture.index, picture.time));
    if (data == nullptr) return;
    picture.frame.wait();
    *data = picture.frame.view().planes[0].data;
  });
}

fw_status fw_frame_rgb(fw_frame frame, uint8_t* pixels, int64_t capacity, int64_t* needed,
                       fw_error* error) {
  return guarded(error, [&] {
    const Room room(pixels, capacity, needed, "pixels");
    const Use<FrameObject> held(frame);
    const Frame& picture = held->picture.frame;
    const std::int64_t row_bytes = std::int64_t{3} * picture.width();
    room.need(row_bytes * picture.height());
    const Frame rgb = Use<RuntimeObject>(held.root())->value.to_rgb(picture);
    const auto [rows, pitch] = rgb.view().planes[0];
    for (int y = 0; y < rgb.height(); ++y) {
      std::copy_n(static_cast<const std::uint8_t*>(rows) + y * pitch, row_bytes,
                  pixels + y * row_bytes);
    }
  });
}
