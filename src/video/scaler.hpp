#pragma once

#include "video/ffmpeg.hpp"

namespace framewell::video {

/// swscale, set up again whenever the pictures change.
class Scaler {
 public:
  Owned<AVFrame> convert(const AVFrame& from, AVPixelFormat format, int width, int height,
                         int filter);

 private:
  Owned<SwsContext> context_;
};

}  // namespace framewell::video
