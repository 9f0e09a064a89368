#include "fuzz/packed/repair.hpp"

#include <zlib.h>

#include <cstring>

#include "codec/file/parts.hpp"

namespace framewell::fuzz {

void repair_checksums(std::span<std::byte> file) {
  using namespace codec;
  // From the back, as a wrong length can put one inside another.
  for (auto at = (std::ssize(file) & -record_alignment) - record_alignment; at >= 0;
       at -= record_alignment) {
    const std::span rest = file.subspan(at);
    Header header;
    std::memcpy(static_cast<void*>(&header), rest.data(), std::min(rest.size(), sizeof header));
    if (header.magic == file_magic || header.magic == part_magic) {
      const std::size_t bytes = std::size_t{header.skip_bytes} + 8;
      if (bytes <= rest.size()) seal_part(rest.first(bytes));
    } else if ((header.magic == frame_magic || header.magic == skippable_magic) &&
               rest.size() >= sizeof header) {
      header.header_crc =
          crc32_z(0, reinterpret_cast<const Bytef*>(&header), offsetof(Header, header_crc));
      std::memcpy(rest.data(), &header, sizeof header);
      if (header.packed_bytes >= header_bytes && header.packed_bytes <= std::ssize(rest)) {
        seal(rest.data());
      }
    }
  }
}

}  // namespace framewell::fuzz
