#pragma once

#include <cstdint>
#include <optional>

#include <framewell/video.hpp>

#include "video/ffmpeg.hpp"
#include "video/scaler.hpp"

namespace framewell::video {

struct Orientation {
  int rotation = 0;
  bool mirrored = false;
};

/// From a display matrix, to the nearest quarter turn.
Orientation orientation_of(const std::int32_t* matrix);

/// What a source's frames take from outside the pictures themselves.
struct Presentation {
  std::optional<ColorMatrix> matrix;
  std::optional<ColorRange> range;
  Orientation orientation;  ///< The container's. A picture's own comes first.
};

/// Describes a picture whose pixels are in `format`, which PixelFormat must have.
FrameView view_of(const AVFrame& picture, AVPixelFormat format, const Presentation& presentation);

/// Shares the decoder's pixels where PixelFormat has their format, and converts them otherwise.
Frame host_frame(Owned<AVFrame> picture, const Presentation& presentation, Scaler& scaler);

}  // namespace framewell::video
