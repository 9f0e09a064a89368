#include <algorithm>

#include "cli/status.hpp"
#include "cli/warp/formats.hpp"

namespace framewell::cli {
namespace {

/// Of a frame with one plane.
Picture upright_copy(const Frame& frame, DataType type, int channels) {
  const FrameView& view = frame.view();
  const std::int64_t pixel = size_of(type) * channels;
  const auto* corner = static_cast<const std::byte*>(view.planes[0].data);
  struct Axis {
    int size;
    std::int64_t step;
  };
  Axis x{view.width, pixel};
  Axis y{view.height, view.planes[0].pitch};
  const auto mirror = [&] {
    corner += (x.size - 1) * x.step;
    x.step = -x.step;
  };
  if (view.mirrored) mirror();
  for (int turned = 0; turned < view.rotation; turned += 90) {
    std::swap(x, y);
    mirror();
  }
  Picture picture = blank_image(type, y.size, x.size, channels);
  std::byte* next = picture.array.bytes().data();
  for (int row = 0; row < y.size; ++row) {
    for (int column = 0; column < x.size; ++column, next += pixel) {
      std::copy_n(corner + row * y.step + column * x.step, pixel, next);
      if (view.format == PixelFormat::bgra) std::swap(next[0], next[2]);
    }
  }
  return picture;
}

}  // namespace

Picture read_image(const std::filesystem::path& path, const Runtime& runtime) {
  const std::unique_ptr<Source> source = runtime.open(path, {.gpu_decode = false});
  if (!source->info().still) refuse("it is a video or a GIF, not a still image");
  const std::optional<SourceFrame> read = source->read();
  if (!read) refuse("it holds no picture");
  const Frame& frame = read->frame;
  switch (frame.view().format) {
    case PixelFormat::gray8:
      return upright_copy(frame, DataType::uint8, 1);
    case PixelFormat::gray16:
      return upright_copy(frame, DataType::uint16, 1);
    case PixelFormat::gray_float32:
      return upright_copy(frame, DataType::float32, 1);
    case PixelFormat::rgba:
    case PixelFormat::bgra:
      return upright_copy(frame, DataType::uint8, 4);
    default:
      return upright_copy(runtime.to_rgb(frame), DataType::uint8, 3);
  }
}

void write_jpeg(const std::filesystem::path& path, const Picture& picture) {
  const Shape sides = picture.sides();
  Array rgb = picture.array;
  if (picture.channel_count() == 1) {
    rgb = Array(DataType::uint8, {sides[0], sides[1], 3});
    std::byte* next = rgb.bytes().data();
    for (const std::byte level : picture.array.bytes()) next = std::fill_n(next, 3, level);
  }
  write_image(path, Frame({.width = static_cast<int>(sides[1]),
                           .height = static_cast<int>(sides[0]),
                           .planes = {Plane{rgb.bytes().data()}}}));
}

}  // namespace framewell::cli
