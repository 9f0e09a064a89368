#include "codec/chunks/chunks.hpp"
#include "codec/file/parts.hpp"

namespace framewell {

bool is_packed_file(const std::filesystem::path& path) try {
  std::error_code ignored;
  return is_regular_file(path, ignored) &&
         codec::looks_packed(os::File(path, os::File::Mode::read));
} catch (const Error&) {
  return false;
}

Codec unpack_foreign_file(const std::filesystem::path& path,
                          const std::function<void(std::span<const std::byte>)>& take) {
  os::File file(path, os::File::Mode::read);
  return codec::stream_foreign([&](std::span<std::byte> room) { return file.read_some(room); },
                               take);
}

}  // namespace framewell
