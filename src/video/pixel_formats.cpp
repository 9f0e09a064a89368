#include "video/pixel_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace framewell::video {
namespace {

struct Traits {
  explicit Traits(AVPixelFormat format) : layout(*av_pix_fmt_desc_get(format)) {}

  bool has(std::uint64_t flags) const { return (layout.flags & flags) != 0; }
  int depth() const { return layout.comp[0].depth; }
  bool xyz() const { return std::string_view(layout.name).starts_with("xyz"); }
  bool rgb() const { return has(AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL); }
  bool grey() const { return !rgb() && layout.nb_components < 3; }
  bool chroma(int shift_x, int shift_y) const {
    return layout.log2_chroma_w == shift_x && layout.log2_chroma_h == shift_y;
  }

  const AVPixFmtDescriptor& layout;
};

bool drops_alpha(const AVFrame& picture) {
  const auto format = static_cast<AVPixelFormat>(picture.format);
  if (format == AV_PIX_FMT_PAL8) {
    const std::span palette(reinterpret_cast<const std::uint32_t*>(picture.data[1]), 256);
    for (int y = 0; y < picture.height; ++y) {
      const std::span row(picture.data[0] + std::ptrdiff_t{y} * picture.linesize[0], picture.width);
      if (std::ranges::any_of(row, [&](int index) { return palette[index] >> 24 != 0xFF; })) {
        return true;
      }
    }
    return false;
  }
  const Traits traits(format);
  return traits.has(AV_PIX_FMT_FLAG_ALPHA) && (!traits.rgb() || traits.depth() > 8);
}

}  // namespace

std::optional<PixelFormat> shared_format(AVPixelFormat format) {
  using enum PixelFormat;
  switch (format) {
    // clang-format off
    case AV_PIX_FMT_NV12: return nv12;
    case AV_PIX_FMT_P010: case AV_PIX_FMT_P016: return p010;
    case AV_PIX_FMT_YUV420P: case AV_PIX_FMT_YUVA420P: return i420;
    case AV_PIX_FMT_YUV422P: case AV_PIX_FMT_YUVA422P: return i422;
    case AV_PIX_FMT_YUV444P: case AV_PIX_FMT_YUVA444P: return i444;
    case AV_PIX_FMT_YUV420P10: return i420_10;
    case AV_PIX_FMT_YUV422P10: return i422_10;
    case AV_PIX_FMT_YUV444P10: return i444_10;
    case AV_PIX_FMT_YUV420P9: case AV_PIX_FMT_YUV420P12: case AV_PIX_FMT_YUV420P14:
    case AV_PIX_FMT_YUV420P16: return i420_16;
    case AV_PIX_FMT_YUV422P9: case AV_PIX_FMT_YUV422P12: case AV_PIX_FMT_YUV422P14:
    case AV_PIX_FMT_YUV422P16: return i422_16;
    case AV_PIX_FMT_YUV444P9: case AV_PIX_FMT_YUV444P12: case AV_PIX_FMT_YUV444P14:
    case AV_PIX_FMT_YUV444P16: return i444_16;
    case AV_PIX_FMT_RGB24: return rgb;
    case AV_PIX_FMT_BGR24: return bgr;
    case AV_PIX_FMT_RGBA: case AV_PIX_FMT_RGB0: return rgba;
    case AV_PIX_FMT_BGRA: case AV_PIX_FMT_BGR0: return bgra;
    case AV_PIX_FMT_RGB48: return rgb16;
    case AV_PIX_FMT_GRAY8: return gray8;
    case AV_PIX_FMT_GRAY9: case AV_PIX_FMT_GRAY10: case AV_PIX_FMT_GRAY12: case AV_PIX_FMT_GRAY14:
    case AV_PIX_FMT_GRAY16: return gray16;
    case AV_PIX_FMT_GRAYF32: return gray_float32;
    case AV_PIX_FMT_BAYER_RGGB8: return bayer_rggb8;
    case AV_PIX_FMT_BAYER_BGGR8: return bayer_bggr8;
    case AV_PIX_FMT_BAYER_GRBG8: return bayer_grbg8;
    case AV_PIX_FMT_BAYER_GBRG8: return bayer_gbrg8;
    case AV_PIX_FMT_BAYER_RGGB16: return bayer_rggb16;
    case AV_PIX_FMT_BAYER_BGGR16: return bayer_bggr16;
    case AV_PIX_FMT_BAYER_GRBG16: return bayer_grbg16;
    case AV_PIX_FMT_BAYER_GBRG16: return bayer_gbrg16;
    default: return std::nullopt;
      // clang-format on
  }
}

int bits_of(AVPixelFormat from, PixelFormat to) {
  using enum PixelFormat;
  const int depth = Traits(from).depth();
  const bool full_words =
      to == i420_16 || to == i422_16 || to == i444_16 || to == rgb16 || to == gray16;
  return full_words && depth < 16 ? depth : 0;
}

std::optional<PixelFormat> repacked_format(AVPixelFormat format) {
  using enum PixelFormat;
  const Traits traits(format);
  if (traits.has(AV_PIX_FMT_FLAG_BAYER)) return shared_format(av_pix_fmt_swap_endianness(format));
  if (traits.has(AV_PIX_FMT_FLAG_FLOAT)) {
    if (traits.depth() != 32) return std::nullopt;
    return traits.grey() ? gray_float32 : rgb_float32;
  }
  const bool rare_chroma = !traits.chroma(0, 0) && !traits.chroma(1, 0) && !traits.chroma(1, 1);
  if (traits.depth() == 8 && rare_chroma) return i444;
  if (traits.depth() <= 8 || traits.depth() > 16 || traits.xyz()) return std::nullopt;
  if (traits.rgb()) return rgb16;
  if (traits.grey()) return gray16;
  const bool ten = traits.depth() == 10;
  if (traits.chroma(1, 1)) return ten ? i420_10 : i420_16;
  if (traits.chroma(1, 0)) return ten ? i422_10 : i422_16;
  return ten ? i444_10 : i444_16;
}

// YUV stays YUV, so that its tags, and the user's word over them, still apply.
AVPixelFormat nearest_shared_format(AVPixelFormat format) {
  const Traits traits(format);
  if (traits.depth() > 8) return traits.grey() ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_RGB48;
  if (traits.rgb()) return traits.layout.nb_components == 4 ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24;
  if (traits.grey()) return AV_PIX_FMT_GRAY8;
  if (traits.chroma(1, 1)) return AV_PIX_FMT_YUV420P;
  return traits.chroma(1, 0) ? AV_PIX_FMT_YUV422P : AV_PIX_FMT_YUV444P;
}

std::string conversion_loss(const AVFrame& picture) {
  const auto format = static_cast<AVPixelFormat>(picture.format);
  const Traits traits(format);
  if (traits.depth() > 8 && !repacked_format(format)) {
    return fmt::format("its {} pixels are converted to {}", traits.layout.name,
                       av_get_pix_fmt_name(nearest_shared_format(format)));
  }
  if (!drops_alpha(picture)) return {};
  return fmt::format("the alpha of its {} pixels is dropped", traits.layout.name);
}

}  // namespace framewell::video
