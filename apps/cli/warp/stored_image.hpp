#pragma once

#include <filesystem>

namespace framewell::cli {

/// What an image's file holds. Its Frame may hold less, being made for a network.
struct StoredImage {
  int bits = 8;  ///< Of each channel.
  bool alpha = false;
  bool is_unsigned = true;  ///< FFmpeg takes every TIFF to be so.
  bool more_pages = false;
};

/// Of a file that FFmpeg has decoded. Refuses a JPEG that lacks its last scans, as FFmpeg does not.
StoredImage stored_image(const std::filesystem::path& path);

}  // namespace framewell::cli
