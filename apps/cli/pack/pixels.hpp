#pragma once

#include <cstddef>
#include <string>

#include <framewell/frame.hpp>

namespace framewell::cli {

/// By Framewell's name or FFmpeg's.
PixelFormat parse_format(const std::string& text);
/// As 25, 29.97 or 30000/1001.
double parse_rate(const std::string& text);

/// As "1920x1080 i420".
std::string picture_text(const FrameView& view);
bool same_picture(const FrameView& a, const FrameView& b);

/// The same picture, with its planes end to end from `data`.
Frame dense_frame(FrameView view, const std::byte* data);
/// Copies a host frame's planes there.
void copy_dense(const FrameView& view, std::byte* data);

}  // namespace framewell::cli
