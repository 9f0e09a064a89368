#pragma once

#include <span>
#include <string>
#include <string_view>

#include <framewell/video.hpp>

/// Images in memory may be a stranger's. FFmpeg unpacks their metadata without limit, and shows a
/// cut one as whole. So it gets only the parts that decide the picture, once those are all there.
namespace framewell::video {

inline constexpr std::string_view jpeg_signature = "\xff\xd8\xff";
inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

/// Each takes bytes that begin with its format's signature.
ImageInfo jpeg_header(std::string_view image);
ImageInfo png_header(std::string_view image);

/// An image of the same picture and orientation.
std::string bare_jpeg(std::string_view image);
std::string bare_png(std::string_view image);

/// For a source's JPEG, which may be damaged: blanks all of its EXIF but the orientation.
void blank_exif(std::span<char> image);

}  // namespace framewell::video
