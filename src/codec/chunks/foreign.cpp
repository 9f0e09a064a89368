#include <zlib.h>
#include <zstd.h>

#include <optional>
#include <utility>
#include <vector>

#include "codec/chunks/chunks.hpp"
#include "codec/chunks/foreign_reader.hpp"
#include "codec/chunks/layout.hpp"
#include "core/fail.hpp"

namespace framewell::codec {
namespace {

/// Callers allocate what is described, so a bolder claim is checked by decoding.
constexpr std::size_t most_trusted_ratio = 64;
constexpr std::uint32_t file_part_magic = 0x184D2A56;
constexpr std::size_t streamed_piece_bytes = 1 << 20;

ForeignReader::Input all_at_once(std::span<const std::byte> bytes) {
  return [bytes]() mutable { return std::exchange(bytes, {}); };
}

/// Damage to a record's first byte can leave another skippable frame, which nothing would check.
bool is_ours_but_for_its_magic(std::span<const std::byte> bytes) {
  if (std::ssize(bytes) < header_bytes) return false;
  auto header = load_unaligned<Header>(bytes.data());
  header.magic = skippable_magic;
  return header.header_crc ==
         crc32_z(0, reinterpret_cast<const Bytef*>(&header), offsetof(Header, header_crc));
}

/// For Zstandard frames that all give a believable size.
std::optional<RecordInfo> describe_by_headers(std::span<const std::byte> bytes) {
  RecordInfo info{.codec = Codec::zstd, .checksum = true, .packed_bytes = std::ssize(bytes)};
  while (!bytes.empty()) {
    const std::size_t packed = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
    if (ZSTD_isError(packed) != 0) return std::nullopt;
    const unsigned long long size = ZSTD_getFrameContentSize(bytes.data(), packed);
    if (size / most_trusted_ratio > packed) return std::nullopt;
    if (!is_skippable(load_unaligned<std::uint32_t>(bytes.data()))) {
      info.checksum = info.checksum && (bytes[4] & std::byte{4}) != std::byte{0};
    }
    info.unpacked_bytes += static_cast<std::int64_t>(size);
    bytes = bytes.subspan(packed);
  }
  return info;
}

}  // namespace

bool is_foreign(std::span<const std::byte> bytes) {
  if (bytes.size() < sizeof(std::uint32_t)) return false;
  const auto magic = load_unaligned<std::uint32_t>(bytes.data());
  return magic == lz4_magic || magic == zstd_magic || magic == legacy_lz4_magic ||
         (is_skippable(magic) && magic != skippable_magic && magic != file_part_magic &&
          !is_ours_but_for_its_magic(bytes));
}

RecordInfo describe_foreign(std::span<const std::byte> bytes) {
  if (const auto info = describe_by_headers(bytes)) return *info;
  ForeignReader reader(all_at_once(bytes));
  std::vector<std::byte> discarded(ZSTD_BLOCKSIZE_MAX);
  while (reader.read(discarded) > 0) {
    if (reader.info().unpacked_bytes > limits::pack_bytes) {
      fail(ErrorCode::limit_exceeded, "the data unpacks to more than the limit of {} bytes",
           limits::pack_bytes);
    }
  }
  return reader.info();
}

std::int64_t unpack_foreign(std::span<const std::byte> bytes, std::span<std::byte> output) {
  ForeignReader reader(all_at_once(bytes));
  for (std::span room = output; !room.empty();) {
    const std::int64_t written = reader.read(room);
    if (written == 0) break;
    room = room.subspan(written);
  }
  if (std::byte more{}; reader.read({&more, 1}) > 0) {
    fail(ErrorCode::invalid_argument,
         "the data unpacks to more than the output's {} bytes; describe() gives its size",
         output.size());
  }
  return reader.info().unpacked_bytes;
}

Codec stream_foreign(const std::function<std::size_t(std::span<std::byte>)>& read,
                     const std::function<void(std::span<const std::byte>)>& take) {
  std::vector<std::byte> packed(streamed_piece_bytes);
  std::vector<std::byte> unpacked(streamed_piece_bytes);
  ForeignReader reader([&] { return std::span(packed).first(read(packed)); });
  while (const std::int64_t size = reader.read(unpacked)) take(std::span(unpacked).first(size));
  if (reader.info().packed_bytes == 0) fail(ErrorCode::damaged_data, "the packed data is empty");
  return reader.info().codec;
}

}  // namespace framewell::codec
