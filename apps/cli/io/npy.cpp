#include "cli/io/npy.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "cli/io/output.hpp"
#include "cli/status.hpp"

namespace framewell::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 65535;
constexpr std::size_t data_alignment = 64;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

[[noreturn]] void refuse_with_errno() { refuse("{}", std::generic_category().message(errno)); }

std::size_t read_some(std::FILE* file, void* data, std::size_t size) {
  const std::size_t count = std::fread(data, 1, size, file);
  if (std::ferror(file) != 0) refuse_with_errno();
  return count;
}

std::string read_header_bytes(std::FILE* file, std::size_t size) {
  std::string bytes(size, '\0');
  if (read_some(file, bytes.data(), size) < size) refuse("it is cut off within its header");
  return bytes;
}

NpyHeader read_header(std::FILE* file) {
  std::string start(magic.size(), '\0');
  read_some(file, start.data(), start.size());
  if (start.starts_with("PK")) refuse("it is an .npz archive; save each array with numpy.save");
  if (start != magic) refuse("it is not a .npy file; write it with numpy.save");

  const int version = static_cast<unsigned char>(read_header_bytes(file, 2)[0]);
  if (version < 1 || version > 3) {
    fail(ErrorCode::unsupported, "it is of .npy version {}, and 1 to 3 are supported", version);
  }
  const std::string length = read_header_bytes(file, version == 1 ? 2 : 4);
  std::size_t size = 0;
  for (auto byte = length.rbegin(); byte != length.rend(); ++byte) {
    size = size << 8 | static_cast<unsigned char>(*byte);
  }
  if (size > longest_header) {
    fail(ErrorCode::limit_exceeded, "its header claims {} bytes, and the limit is {}", size,
         longest_header);
  }
  return parse_npy_header(read_header_bytes(file, size));
}

void read_data(std::FILE* file, const NpyHeader& header, std::span<std::byte> bytes) {
  const std::size_t count = read_some(file, bytes.data(), bytes.size());
  if (count < bytes.size()) {
    refuse("it is cut off: its data should be {} bytes, and is {}", bytes.size(), count);
  }
  if (!header.swapped) return;
  const std::int64_t size = size_of(header.type);
  for (auto at = bytes.begin(); at != bytes.end(); at += size) std::reverse(at, at + size);
}

}  // namespace

void read_npy(const std::filesystem::path& path, const NpyAllocator& allocate) {
  try {
    const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
    if (!file) refuse_with_errno();
    const NpyHeader header = read_header(file.get());
    read_data(file.get(), header, allocate(header));
  } catch (const Error& error) {
    fail(error.code(), "cannot read {}: {}", path.string(), error.what());
  }
}

Tensor read_npy(const std::filesystem::path& path) {
  Tensor tensor;
  read_npy(path, [&](const NpyHeader& header) {
    Shape stored = header.shape;
    if (header.fortran_order) std::reverse(stored.begin(), stored.end());
    std::span<std::byte> memory;
    const Tensor dense =
        Tensor::make(header.type, stored, [&](std::span<std::byte> bytes) { memory = bytes; });
    TensorView view = dense.view();
    view.shape = header.shape;
    if (header.fortran_order) std::reverse(view.strides.begin(), view.strides.end());
    tensor = Tensor(std::move(view), dense.owner());
    return memory;
  });
  return tensor;
}

void write_npy(const std::filesystem::path& path, const Tensor& tensor) {
  write_npy(path, tensor.type(), tensor.shape(), tensor.bytes());
}

void write_npy(const std::filesystem::path& path, DataType type, const Shape& shape,
               std::span<const std::byte> data) {
  std::string header = npy_header_text(type, shape);
  const std::size_t preamble_size = magic.size() + 4;
  header.append(data_alignment - 1 - (preamble_size + header.size()) % data_alignment, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size() & 0xff),
                                       static_cast<char>(header.size() >> 8)};

  Output file(path);
  try {
    file.write(std::string(magic) + version_and_length + header);
    file.write({reinterpret_cast<const char*>(data.data()), data.size()});
    file.close();
  } catch (const Error&) {
    std::error_code ignored;
    const std::filesystem::path written = std::filesystem::canonical(path, ignored);
    if (std::filesystem::is_regular_file(written, ignored))
      std::filesystem::remove(written, ignored);
    throw;
  }
}

}  // namespace framewell::cli
