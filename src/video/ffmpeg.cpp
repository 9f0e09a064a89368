#include "video/ffmpeg.hpp"

#include <array>

#include "core/fail.hpp"

namespace framewell::video {

std::string status_text(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

void check(int status, ErrorCode code, std::string_view what) {
  if (status >= 0) return;
  fail(status == AVERROR(ENOMEM) ? ErrorCode::out_of_memory : code, "{}: {}", what,
       status_text(status));
}

Owned<AVFrame> allocate_picture(AVPixelFormat format, int width, int height) {
  Owned<AVFrame> picture = own(av_frame_alloc());
  picture->format = format;
  picture->width = width;
  picture->height = height;
  check(av_frame_get_buffer(picture.get(), 0), ErrorCode::limit_exceeded,
        fmt::format("FFmpeg cannot hold a picture of {}x{}", width, height));
  return picture;
}

}  // namespace framewell::video
