#include "cli/warp/picture_file.hpp"

#include <strings.h>

#include <algorithm>

#include <framewell/limits.hpp>

#include "cli/io/npy.hpp"
#include "cli/io/text.hpp"
#include "cli/status.hpp"
#include "cli/warp/formats.hpp"

namespace framewell::cli {
namespace {

bool same_letters(const std::string& a, const char* b) { return strcasecmp(a.c_str(), b) == 0; }

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  const std::string last = path.extension();
  return same_letters(last, ".gz") ? path.stem().extension().string() + last : last;
}

FileKind kind_of(const std::filesystem::path& path) {
  using enum FileKind;
  const std::string extension = extension_of(path);
  for (const auto& [name, kind] : {std::pair{".npy", npy},
                                   {".nii", nifti},
                                   {".nii.gz", nifti_gz},
                                   {".png", png},
                                   {".jpg", jpeg},
                                   {".jpeg", jpeg}}) {
    if (same_letters(extension, name)) return kind;
  }
  return other;
}

bool is_nifti(FileKind kind) { return kind == FileKind::nifti || kind == FileKind::nifti_gz; }

Array read_array(const std::filesystem::path& path) {
  Array array;
  read_npy(path, [&](const NpyHeader& header) {
    using enum Array::Order;
    array = Array(header.type, header.shape,
                  header.fortran_order ? first_axis_fastest : last_axis_fastest);
    return array.bytes();
  });
  return array;
}

Picture read_picture(const std::filesystem::path& path, const Runtime& runtime, bool labels,
                     Console& console) {
  if (kind_of(path) == FileKind::npy) return {read_array(path)};
  try {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (error) refuse("{}", error.message());
    if (!is_regular_file(status)) refuse("it is not a file");
    if (is_nifti(kind_of(path))) return read_nifti(path);
    if (std::optional<Picture> png = read_png(path, labels)) return *std::move(png);
    return read_image(path, runtime, console);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::unreadable_source) throw;  // It names the file already.
    fail(error.code(), "cannot read {}: {}", path.string(), error.what());
  }
}

void check_writable(const std::filesystem::path& path, const Picture& source, DataType type,
                    const Shape& sides) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (holds) return;
    refuse("cannot write {} of {} to {}: {}", to_string(type), shape_text(source.shape_with(sides)),
           path.string(), rule);
  };
  const FileKind kind = kind_of(path);
  require(kind != FileKind::other, "name it .png, .jpg, .npy, .nii or .nii.gz");
  if (kind == FileKind::npy) return;
  if (is_nifti(kind)) return require(source.nifti.has_value(), "only a NIfTI input has its header");

  const std::int64_t channels = source.channel_count();
  require(sides.size() == 2 && channels <= 4 && source.channels != ChannelAxis::first,
          "an image has two sides and then up to 4 channels; name it .npy");
  require(std::ranges::max(sides) <= limits::frame_side,
          fmt::format("the limit for an image's side is {}; name it .npy", limits::frame_side));
  require(type == DataType::uint8 || type == DataType::uint16,
          "an image is uint8 or uint16; name it .npy");
  require(kind == FileKind::png || (type == DataType::uint8 && channels % 2 == 1),
          "JPEG has 8 bits and no alpha; name it .png");
}

void write_picture(const std::filesystem::path& path, const Picture& picture) {
  const FileKind kind = kind_of(path);
  if (is_nifti(kind)) return write_nifti(path, picture, kind == FileKind::nifti_gz);
  if (kind == FileKind::png) return write_png(path, picture);
  if (kind == FileKind::jpeg) return write_jpeg(path, picture);
  write_npy(path, picture.array.type(), picture.array.shape(), picture.array.bytes());
}

}  // namespace framewell::cli
