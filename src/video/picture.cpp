#include "video/picture.hpp"

#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "core/pixel_layout.hpp"
#include "video/pixel_formats.hpp"
#include "video/repack.hpp"

namespace framewell::video {
namespace {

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

ColorMatrix matrix_of(AVColorSpace tag) {
  if (tag == AVCOL_SPC_BT709 || tag == AVCOL_SPC_SMPTE240M) return ColorMatrix::bt709;
  if (tag == AVCOL_SPC_BT2020_NCL || tag == AVCOL_SPC_BT2020_CL) return ColorMatrix::bt2020;
  return ColorMatrix::bt601;
}

/// All but its planes.
FrameView describe_picture(const AVFrame& picture, AVPixelFormat from, PixelFormat format,
                           const Presentation& presentation) {
  const AVFrameSideData* tag = av_frame_get_side_data(&picture, AV_FRAME_DATA_DISPLAYMATRIX);
  const Orientation orientation = tag != nullptr
                                      ? orientation_of(reinterpret_cast<std::int32_t*>(tag->data))
                                      : presentation.orientation;
  const bool full = picture.color_range == AVCOL_RANGE_JPEG;
  return {.format = format,
          .width = picture.width,
          .height = picture.height,
          .matrix = presentation.matrix.value_or(matrix_of(picture.colorspace)),
          .range = presentation.range.value_or(full ? ColorRange::full : ColorRange::limited),
          .rotation = orientation.rotation,
          .mirrored = orientation.mirrored,
          .bits = bits_of(from, format)};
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
  FrameView view = describe_picture(picture, format, *shared, presentation);
  // FFmpeg leaves the left and top of a GPU picture for its reader to crop.
  const auto left = static_cast<int>(picture.crop_left);
  const auto top = static_cast<int>(picture.crop_top);
  view.width -= left;
  view.height -= top;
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
    if (const std::optional<PixelFormat> ours = repacked_format(format)) {
      return repack(*picture, describe_picture(*picture, format, *ours, presentation));
    }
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
