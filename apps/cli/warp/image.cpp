#include <algorithm>

#include "cli/status.hpp"
#include "cli/warp/formats.hpp"
#include "cli/warp/stored_image.hpp"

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

Picture picture_in(const Frame& frame, bool alpha, const Runtime& runtime) {
  const PixelFormat format = frame.view().format;
  if (format == PixelFormat::gray8) return upright_copy(frame, DataType::uint8, 1);
  if (format == PixelFormat::gray16) {
    Picture picture = upright_copy(frame, DataType::uint16, 1);
    // In the files that it may be saved as, white is the largest word.
    if (const int bits = frame.view().bits; bits != 0) {
      picture.array = picture.array.converted(DataType::uint16, 65535.0 / ((1 << bits) - 1));
    }
    return picture;
  }
  if (format == PixelFormat::gray_float32) return upright_copy(frame, DataType::float32, 1);
  // The fourth byte may be mere padding.
  if (alpha && (format == PixelFormat::rgba || format == PixelFormat::bgra)) {
    return upright_copy(frame, DataType::uint8, 4);
  }
  return upright_copy(runtime.to_rgb(frame), DataType::uint8, 3);
}

}  // namespace

Picture read_image(const std::filesystem::path& path, const Runtime& runtime, Console& console) {
  const std::unique_ptr<Source> source = runtime.open(path, {.gpu_decode = false});
  if (!source->info().still) refuse("it is a video or a GIF, not a still image");
  const std::optional<SourceFrame> read = source->read();
  if (!read) refuse("it holds no picture");
  const StoredImage stored = stored_image(path);
  if (!stored.is_unsigned) refuse("its values are signed or floats; save it as .npy");
  Picture picture = picture_in(read->frame, stored.alpha, runtime);

  const auto warn = [&](std::string_view loss) {
    console.log(LogLevel::warning, fmt::format("{}: {}", path.string(), loss));
  };
  if (const auto bits = 8 * size_of(picture.array.type()); stored.bits > bits) {
    warn(fmt::format("its {} bits are cut to {}; a PNG input keeps them", stored.bits, bits));
  }
  if (stored.alpha && picture.channel_count() != 4)
    warn("its alpha is dropped; a PNG input keeps it");
  if (stored.more_pages) warn("only its first page is read; save a stack as .npy or NIfTI");
  return picture;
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
