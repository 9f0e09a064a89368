#pragma once

#include <filesystem>

#include <framewell/runtime.hpp>

#include "cli/io/console.hpp"
#include "cli/warp/picture.hpp"

/// The reader and writer of each kind of file. picture_file.hpp chooses among them.
namespace framewell::cli {

/// Its axes are (i, j, k), and all later ones become its channels. The values are as stored.
Picture read_nifti(const std::filesystem::path& path);
/// The array has its first axis fastest, and is left in the file's byte order.
void write_nifti(const std::filesystem::path& path, const Picture& picture, bool compressed);

/// Keeps 16 bits, grey and alpha. Nothing if it is not a PNG.
std::optional<Picture> read_png(const std::filesystem::path& path, bool keep_palette);
void write_png(const std::filesystem::path& path, const Picture& picture);

/// Any other image that FFmpeg reads, as a viewer shows it. Warns of what is lost.
Picture read_image(const std::filesystem::path& path, const Runtime& runtime, Console& console);
void write_jpeg(const std::filesystem::path& path, const Picture& picture);

}  // namespace framewell::cli
