#include "cli/pack/names.hpp"

#include <algorithm>
#include <cctype>

#include "cli/values.hpp"

namespace framewell::cli {
namespace {

bool has_suffix(const std::filesystem::path& path, std::string_view suffixes) {
  return std::ranges::count(split(suffixes, " "), suffix_of(path)) > 0;
}

}  // namespace

std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text;
}

std::string suffix_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string().erase(0, 1));
}

bool named_as_raw(const std::filesystem::path& path) {
  return has_suffix(path, "yuv raw nv12 i420 rgb gray");
}

bool named_as_video(const std::filesystem::path& path) {
  return has_suffix(path,
                    "264 265 3gp avi flv fwp h264 h265 hevc ivf m2ts m4v mjpeg mjpg mkv mov mp4 "
                    "mpeg mpg mts mxf nut ogv ts webm wmv");
}

bool named_as_picture(const std::filesystem::path& path) {
  return has_suffix(path, "bmp jpeg jpg png tif tiff");
}

}  // namespace framewell::cli
