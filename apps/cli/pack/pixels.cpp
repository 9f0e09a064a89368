#include "cli/pack/pixels.hpp"

#include <cstring>

#include <framewell/pack_file.hpp>

#include "cli/pack/names.hpp"
#include "cli/status.hpp"
#include "cli/values.hpp"

namespace framewell::cli {
namespace {

/// Less any "le" at their ends. Those of Bayer and grey formats are ours already.
constexpr std::pair<std::string_view, PixelFormat> ffmpeg_formats[]{
    {"yuv420p", PixelFormat::i420},        {"yuv422p", PixelFormat::i422},
    {"yuv444p", PixelFormat::i444},        {"yuv420p10", PixelFormat::i420_10},
    {"yuv422p10", PixelFormat::i422_10},   {"yuv444p10", PixelFormat::i444_10},
    {"yuv420p16", PixelFormat::i420_16},   {"yuv422p16", PixelFormat::i422_16},
    {"yuv444p16", PixelFormat::i444_16},   {"p016", PixelFormat::p010},
    {"rgb24", PixelFormat::rgb},           {"bgr24", PixelFormat::bgr},
    {"rgb48", PixelFormat::rgb16},         {"gray", PixelFormat::gray8},
    {"grayf32", PixelFormat::gray_float32}};

}  // namespace

PixelFormat parse_format(const std::string& text) {
  std::string name = lower_case(text);
  if (name.ends_with("le")) name.resize(name.size() - 2);
  for (const auto& [alias, format] : ffmpeg_formats) {
    if (alias == name) return format;
  }
  std::string names;
  for (int number = 0; to_string(static_cast<PixelFormat>(number)) != "unknown"; ++number) {
    const auto format = static_cast<PixelFormat>(number);
    if (to_string(format) == name) return format;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", to_string(format));
  }
  refuse("expected one of {}", names);
}

double parse_rate(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, "/:");
  if (parts.size() == 2) {
    return static_cast<double>(parse_integer(parts[0], 1, INT32_MAX)) /
           static_cast<double>(parse_integer(parts[1], 1, INT32_MAX));
  }
  parse_number(text, 0.001F, 1e6F);
  return std::stod(text);  // As a float, 29.97 would not stay 2997/100.
}

std::string picture_text(const FrameView& view) {
  return fmt::format("{}x{} {}{}", view.width, view.height, to_string(view.format),
                     view.bits == 0 ? "" : fmt::format(" ({} bits)", view.bits));
}

bool same_picture(const FrameView& a, const FrameView& b) {
  return a.format == b.format && a.width == b.width && a.height == b.height && a.bits == b.bits;
}

Frame dense_frame(FrameView view, const std::byte* data) {
  view.planes = {Plane{data}};
  return Frame(view);
}

void copy_dense(const FrameView& view, std::byte* data) {
  const Frame copy = dense_frame(view, data);
  const auto& planes = copy.view().planes;
  const std::byte* const end = data + unpacked_bytes(view);
  for (std::size_t plane = 0; data < end; ++plane) {
    const bool last = plane + 1 == planes.size() || planes[plane + 1].data == nullptr;
    const auto* row = static_cast<const std::byte*>(view.planes[plane].data);
    for (; data != (last ? end : planes[plane + 1].data); data += planes[plane].pitch) {
      std::memcpy(data, row, planes[plane].pitch);
      row += view.planes[plane].pitch;
    }
  }
}

}  // namespace framewell::cli
