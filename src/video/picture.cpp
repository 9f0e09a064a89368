#include "video/picture.hpp"

#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "core/pixel_layout.hpp"

namespace framewell::video {
namespace {

std::optional<PixelFormat> shared_format(AVPixelFormat format) {
  switch (format) {
    // clang-format off
    case AV_PIX_FMT_NV12: return PixelFormat::nv12;
    case AV_PIX_FMT_P010: case AV_PIX_FMT_P016: return PixelFormat::p010;
    case AV_PIX_FMT_YUV420P: case AV_PIX_FMT_YUVA420P: return PixelFormat::i420;
    case AV_PIX_FMT_YUV422P: case AV_PIX_FMT_YUVA422P: return PixelFormat::i422;
    case AV_PIX_FMT_YUV444P: case AV_PIX_FMT_YUVA444P: return PixelFormat::i444;
    case AV_PIX_FMT_YUV420P10: return PixelFormat::i420_10;
    case AV_PIX_FMT_YUV422P10: return PixelFormat::i422_10;
    case AV_PIX_FMT_YUV444P10: return PixelFormat::i444_10;
    case AV_PIX_FMT_YUV444P16: return PixelFormat::i444_16;
    case AV_PIX_FMT_RGB24: return PixelFormat::rgb;
    case AV_PIX_FMT_BGR24: return PixelFormat::bgr;
    case AV_PIX_FMT_RGBA: case AV_PIX_FMT_RGB0: return PixelFormat::rgba;
    case AV_PIX_FMT_BGRA: case AV_PIX_FMT_BGR0: return PixelFormat::bgra;
    case AV_PIX_FMT_GRAY8: return PixelFormat::gray8;
    case AV_PIX_FMT_GRAY16: return PixelFormat::gray16;
    case AV_PIX_FMT_GRAYF32: return PixelFormat::gray_float32;
    default: return std::nullopt;
      // clang-format on
  }
}

/// The yuvj formats are the plain ones at full range, and swscale would squeeze that range.
AVPixelFormat plain_format(AVPixelFormat format) {
  switch (format) {
    // clang-format off
    case AV_PIX_FMT_YUVJ411P: return AV_PIX_FMT_YUV411P;
    case AV_PIX_FMT_YUVJ420P: return AV_PIX_FMT_YUV420P;
    case AV_PIX_FMT_YUVJ422P: return AV_PIX_FMT_YUV422P;
    case AV_PIX_FMT_YUVJ440P: return AV_PIX_FMT_YUV440P;
    case AV_PIX_FMT_YUVJ444P: return AV_PIX_FMT_YUV444P;
    default: return format;
      // clang-format on
  }
}

/// YUV stays YUV, so that its tags, and the user's word over them, still apply.
AVPixelFormat nearest_shared_format(AVPixelFormat format) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
  const bool deep = layout.comp[0].depth > 8;
  if ((layout.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0 ||
      std::string_view(layout.name).starts_with("xyz")) {
    return AV_PIX_FMT_RGB24;
  }
  if (layout.nb_components < 3) return deep ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GRAY8;
  if (layout.log2_chroma_w == 1 && layout.log2_chroma_h == 1) {
    return deep ? AV_PIX_FMT_P016 : AV_PIX_FMT_YUV420P;
  }
  if (deep) return AV_PIX_FMT_YUV444P16;
  const bool half_width = layout.log2_chroma_w == 1 && layout.log2_chroma_h == 0;
  return half_width ? AV_PIX_FMT_YUV422P : AV_PIX_FMT_YUV444P;
}

ColorMatrix matrix_of(AVColorSpace tag) {
  if (tag == AVCOL_SPC_BT709 || tag == AVCOL_SPC_SMPTE240M) return ColorMatrix::bt709;
  if (tag == AVCOL_SPC_BT2020_NCL || tag == AVCOL_SPC_BT2020_CL) return ColorMatrix::bt2020;
  return ColorMatrix::bt601;
}

}  // namespace

Orientation orientation_of(const std::int32_t* matrix) {
  const double a = matrix[0];
  const double b = matrix[1];
  const bool mirrored = a * matrix[4] < b * matrix[3];
  // (a, b) is where the x axis goes, and a mirror has reversed that axis before the turn.
  const double angle = mirrored ? std::atan2(-b, -a) : std::atan2(b, a);
  const auto quarters = static_cast<int>(std::lround(angle * 2 / std::numbers::pi));
  return {(quarters + 4) % 4 * 90, mirrored};
}

FrameView view_of(const AVFrame& picture, AVPixelFormat format, const Presentation& presentation) {
  const std::optional<PixelFormat> shared = shared_format(format);
  if (!shared) {
    fail(ErrorCode::unsupported, "the decoder gave {} pixels", av_get_pix_fmt_name(format));
  }
  const AVFrameSideData* tag = av_frame_get_side_data(&picture, AV_FRAME_DATA_DISPLAYMATRIX);
  const Orientation orientation = tag != nullptr
                                      ? orientation_of(reinterpret_cast<std::int32_t*>(tag->data))
                                      : presentation.orientation;
  const bool full = picture.color_range == AVCOL_RANGE_JPEG;
  // FFmpeg leaves the left and top of a GPU picture for its reader to crop.
  const auto left = static_cast<int>(picture.crop_left);
  const auto top = static_cast<int>(picture.crop_top);
  FrameView view{
      .format = *shared,
      .width = picture.width - left,
      .height = picture.height - top,
      .matrix = presentation.matrix.value_or(matrix_of(picture.colorspace)),
      .range = presentation.range.value_or(full ? ColorRange::full : ColorRange::limited),
      .rotation = orientation.rotation,
      .mirrored = orientation.mirrored};
  for (int plane = 0; plane < layout_of(view.format).planes; ++plane) {
    const PlaneSize margin = plane_size({.format = *shared, .width = left, .height = top}, plane);
    const std::int64_t pitch = picture.linesize[plane];
    view.planes[plane] = {picture.data[plane] + margin.rows * pitch + margin.row_bytes, pitch};
  }
  return view;
}

Frame host_frame(Owned<AVFrame> picture, const Presentation& presentation, Scaler& scaler) {
  check_frame_size(picture->width, picture->height);
  AVPixelFormat format = plain_format(static_cast<AVPixelFormat>(picture->format));
  if (format != picture->format) {
    picture->format = format;
    picture->color_range = AVCOL_RANGE_JPEG;
  }
  if (!shared_format(format)) {
    format = nearest_shared_format(format);
    Owned<AVFrame> converted = scaler.convert(*picture, format, picture->width, picture->height,
                                              SWS_POINT | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP);
    check(av_frame_copy_props(converted.get(), picture.get()), ErrorCode::internal,
          "copying a picture's tags");
    picture = std::move(converted);
  }
  const FrameView view = view_of(*picture, format, presentation);
  return Frame(view, std::move(picture));
}

}  // namespace framewell::video
