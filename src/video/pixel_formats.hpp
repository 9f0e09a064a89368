#pragma once

#include <optional>
#include <string>

#include <framewell/frame.hpp>

#include "video/ffmpeg.hpp"

/// How FFmpeg's pixel formats map to ours.
namespace framewell::video {

/// The one that lies in memory the same way, if we have it.
std::optional<PixelFormat> shared_format(AVPixelFormat format);

/// The FrameView::bits of a picture that came in `from` and is kept in `to`.
int bits_of(AVPixelFormat from, PixelFormat to);

/// Ours that holds the samples as they are, for those that swscale would change: it rescales deep
/// ones, and shifts the chroma of odd sides as it enlarges it.
std::optional<PixelFormat> repacked_format(AVPixelFormat format);

/// For all others, what swscale should make of them.
AVPixelFormat nearest_shared_format(AVPixelFormat format);

/// See SourceInfo::conversion_loss.
std::string conversion_loss(const AVFrame& picture);

}  // namespace framewell::video
