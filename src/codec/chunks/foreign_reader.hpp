#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include <framewell/pack.hpp>

namespace framewell::codec {

/// Streams what the stock lz4 and zstd commands write: any sequence of standard, legacy LZ4 and
/// skippable frames. It holds one LZ4 block, or a window of up to limits::zstd_window_bytes.
class ForeignReader {
 public:
  /// The next packed bytes, which must last until the next call. Empty at their end.
  using Input = std::function<std::span<const std::byte>()>;

  explicit ForeignReader(Input input);
  ~ForeignReader();

  /// Writes at least a byte, or returns zero at the end. Throws ErrorCode::damaged_data,
  /// `limit_exceeded` for a longer window, or `unsupported` for a frame that needs a dictionary.
  std::int64_t read(std::span<std::byte> output);

  /// The codec of the last frame begun, whether all had checksums, and the bytes so far.
  const RecordInfo& info() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

inline constexpr std::uint32_t legacy_lz4_magic = 0x184C2102;

constexpr bool is_skippable(std::uint32_t magic) { return magic >> 4 == 0x184D2A5; }

}  // namespace framewell::codec
