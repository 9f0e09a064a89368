#include "video/scaler.hpp"

#include "core/fail.hpp"

namespace framewell::video {

Owned<AVFrame> Scaler::convert(const AVFrame& from, AVPixelFormat format, int width, int height,
                               int filter) {
  const auto from_format = static_cast<AVPixelFormat>(from.format);
  context_.reset(sws_getCachedContext(context_.release(), from.width, from.height, from_format,
                                      width, height, format, filter | SWS_ACCURATE_RND, nullptr,
                                      nullptr, nullptr));
  if (!context_) {
    fail(ErrorCode::unsupported, "FFmpeg cannot convert {}x{} {} to {}x{} {}", from.width,
         from.height, av_get_pix_fmt_name(from_format), width, height, av_get_pix_fmt_name(format));
  }
  Owned<AVFrame> to = allocate_picture(format, width, height);
  check(sws_scale(context_.get(), from.data, from.linesize, 0, from.height, to->data, to->linesize),
        ErrorCode::internal, "converting a picture");
  return to;
}

}  // namespace framewell::video
