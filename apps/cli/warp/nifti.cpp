// The NIfTI library's own reader makes zeros of NaNs and of a cut-off file's missing voxels, and
// may open a file of another name. So it only serves the header, and zlib moves the bytes.

#include <zlib.h>

#include <cerrno>
#include <system_error>

#include "cli/status.hpp"
#include "cli/warp/formats.hpp"

namespace framewell::cli {
namespace {

using ZlibFile = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

std::string errno_text() { return std::generic_category().message(errno); }

/// A file that is not compressed passes through. Gives the count that there was.
std::size_t inflate_some(const ZlibFile& file, void* data, std::size_t size) {
  const std::size_t count = gzfread(data, 1, size, file.get());
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) refuse("{}", errno_text());
  if (status == Z_BUF_ERROR) refuse("it is cut off");
  if (status != Z_OK) refuse("its compressed data is damaged");
  return count;
}

void inflate_header_to(const ZlibFile& file, std::string& bytes, std::size_t length) {
  // In pieces, so that a wrong length costs no more than the file holds.
  while (bytes.size() < length) {
    const std::size_t piece = std::min<std::size_t>(length - bytes.size(), 1 << 16);
    bytes.resize(bytes.size() + piece);
    if (inflate_some(file, &bytes[bytes.size() - piece], piece) < piece) {
      refuse("it is cut off within its header");
    }
  }
}

}  // namespace

Picture read_nifti(const std::filesystem::path& path) {
  const ZlibFile file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) refuse("{}", errno_text());
  std::string start;
  inflate_header_to(file, start, 4);
  inflate_header_to(file, start, NiftiHeader::length_from(std::span(start).first<4>()));
  NiftiHeader header(start);
  inflate_header_to(file, header.extensions, header.data_offset() - start.size());

  Shape shape = header.sides();
  const double volumes = header.volumes();
  if (volumes > 0x1p62) fail(ErrorCode::limit_exceeded, "its header gives {} volumes", volumes);
  if (volumes > 1) shape.push_back(static_cast<std::int64_t>(volumes));
  const Array array(header.type(), shape, Array::Order::first_axis_fastest);
  const std::span<std::byte> bytes = array.bytes();
  if (const std::size_t count = inflate_some(file, bytes.data(), bytes.size());
      count < bytes.size()) {
    refuse("it is cut off: its data should be {} bytes, and is {}", bytes.size(), count);
  }
  char after = 0;
  inflate_some(file, &after, 1);  // Reaches the checksum.
  if (header.swapped()) array.swap_byte_order();
  return {array, volumes > 1 ? ChannelAxis::last : ChannelAxis::none, std::move(header)};
}

void write_nifti(const std::filesystem::path& path, const Picture& picture, bool compressed) {
  const NiftiHeader& header = picture.nifti.value();
  if (header.swapped()) picture.array.swap_byte_order();
  const std::string start = header.stored() + header.extensions;
  const std::span<std::byte> bytes = picture.array.bytes();
  // Higher levels take several times as long, and gain little on scans.
  ZlibFile file(gzopen(path.c_str(), compressed ? "wb1" : "wbT"), gzclose);
  if (!file || gzfwrite(start.data(), start.size(), 1, file.get()) != 1 ||
      gzfwrite(bytes.data(), bytes.size(), 1, file.get()) != 1 || gzclose(file.release()) != Z_OK) {
    fail(ErrorCode::io, "cannot write {}: {}", path.string(), errno_text());
  }
}

}  // namespace framewell::cli
