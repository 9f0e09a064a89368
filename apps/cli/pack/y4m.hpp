#pragma once

#include <string>
#include <string_view>

#include <framewell/frame.hpp>

/// YUV4MPEG2: a line that describes the video, and then for each frame a line and its planes.
namespace framewell::cli {

inline constexpr std::string_view y4m_magic = "YUV4MPEG2";
inline constexpr std::string_view y4m_frame_line = "FRAME\n";
inline constexpr std::size_t longest_y4m_line = 4096;
/// Where a packed file's metadata keeps the first line.
inline constexpr const char* y4m_tag = "y4m";

struct Y4mHeader {
  FrameView picture;
  double frame_rate = 0;
};

/// Throws with the reason, in which the file is "it".
Y4mHeader parse_y4m_header(std::string_view line);
/// Throws for a format that Y4M lacks.
std::string y4m_header_for(const FrameView& picture, double frame_rate);

/// A dense frame's bytes as Y4M has them, whose chroma planes are never interleaved.
std::string_view y4m_planes(const FrameView& picture, std::string_view bytes, std::string& room);

}  // namespace framewell::cli
