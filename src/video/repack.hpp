#pragma once

#include <framewell/frame.hpp>

#include "video/ffmpeg.hpp"

namespace framewell::video {

/// Copies a picture's samples, each with its value unchanged, into the planes of `view`'s format,
/// which is the picture's repacked_format().
Frame repack(const AVFrame& picture, FrameView view);

}  // namespace framewell::video
