#include "codec/chunks/foreign_reader.hpp"

#include <lz4.h>
#include <lz4frame.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <vector>

#include "codec/chunks/layout.hpp"
#include "core/fail.hpp"

namespace framewell::codec {
namespace {

constexpr int legacy_block_bytes = 8 << 20;

[[noreturn]] void fail_in_zstd(std::size_t result) {
  switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_frameParameter_windowTooLarge:
      fail(ErrorCode::limit_exceeded,
           "the Zstandard data asks for a window of more than {} MiB, which is the limit; "
           "unpack it with `zstd -d --long=31`",
           limits::zstd_window_bytes >> 20);
    case ZSTD_error_dictionary_wrong:
      fail(ErrorCode::unsupported,
           "the Zstandard data needs a dictionary; unpack it with `zstd -d -D DICTIONARY`");
    case ZSTD_error_memory_allocation:
      throw std::bad_alloc();
    default:
      fail(ErrorCode::damaged_data, "the Zstandard data is damaged: {}", ZSTD_getErrorName(result));
  }
}

[[noreturn]] void fail_in_lz4(std::string_view reason) {
  fail(ErrorCode::damaged_data, "the LZ4 data is damaged, or needs a dictionary: {}", reason);
}

}  // namespace

class ForeignReader::Impl {
 public:
  explicit Impl(Input input) : input_(std::move(input)) {}

  std::int64_t read(std::span<std::byte> output) {
    std::size_t written = 0;
    while (written == 0) {
      if (!legacy_left_.empty()) {
        written = std::min(output.size(), legacy_left_.size());
        std::memcpy(output.data(), legacy_left_.data(), written);
        legacy_left_ = legacy_left_.subspan(written);
      } else if (inside_ == Inside::frame) {
        const bool fed = refill();
        written = decode(piece_, output);
        if (!fed && written == 0 && inside_ == Inside::frame) fail_cut_short();
      } else if (refill()) {
        begin_next();
      } else {
        break;
      }
    }
    info_.unpacked_bytes += static_cast<std::int64_t>(written);
    return static_cast<std::int64_t>(written);
  }

  const RecordInfo& info() const { return info_; }

 private:
  enum class Inside { nothing, frame, legacy_frame };

  [[noreturn]] void fail_cut_short() const {
    fail(ErrorCode::damaged_data, "the packed data is cut short, after {} bytes",
         info_.packed_bytes);
  }

  bool refill() {
    if (piece_.empty()) {
      piece_ = input_();
      info_.packed_bytes += std::ssize(piece_);
    }
    return !piece_.empty();
  }

  /// Drops them if `to` is null.
  void take(std::byte* to, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
      if (!refill()) fail_cut_short();
      const std::size_t part = std::min(bytes - done, piece_.size());
      if (to != nullptr) std::memcpy(to + done, piece_.data(), part);
      piece_ = piece_.subspan(part);
      done += part;
    }
  }

  std::uint32_t take_word() {
    std::uint32_t word = 0;
    take(reinterpret_cast<std::byte*>(&word), sizeof word);
    return word;
  }

  /// A legacy frame has no end mark: it lasts until a word is too large to be a block's size.
  void begin_next() {
    const std::uint32_t word = take_word();
    if (inside_ == Inside::legacy_frame && word <= LZ4_COMPRESSBOUND(legacy_block_bytes)) {
      decode_legacy_block(static_cast<int>(word));
    } else if (word == lz4_magic || word == zstd_magic) {
      begin_frame(word);
    } else if (word == legacy_lz4_magic) {
      inside_ = Inside::legacy_frame;
      info_.codec = Codec::lz4;
      info_.checksum = false;
    } else if (is_skippable(word)) {
      inside_ = Inside::nothing;
      take(nullptr, take_word());
    } else {
      fail(ErrorCode::damaged_data, "what follows byte {} is neither LZ4 nor Zstandard",
           info_.packed_bytes - std::ssize(piece_) - sizeof word);
    }
  }

  void begin_frame(std::uint32_t magic) {
    inside_ = Inside::frame;
    info_.codec = magic == lz4_magic ? Codec::lz4 : Codec::zstd;
    if (magic == lz4_magic && !lz4_) {
      LZ4F_dctx* context = nullptr;
      if (LZ4F_createDecompressionContext(&context, LZ4F_VERSION) != 0) throw std::bad_alloc();
      lz4_.reset(context);
    } else if (magic == zstd_magic && !zstd_) {
      zstd_.reset(ZSTD_createDCtx());
      if (!zstd_) throw std::bad_alloc();
      ZSTD_DCtx_setParameter(zstd_.get(), ZSTD_d_windowLogMax,
                             std::countr_zero<std::uint64_t>(limits::zstd_window_bytes));
    }
    std::array<std::byte, 5> start{};
    take(put_number(start.data(), magic, sizeof magic), 1);
    // Both formats announce a checksum of the contents by this bit.
    if ((start.back() & std::byte{4}) == std::byte{0}) info_.checksum = false;
    std::span<const std::byte> taken = start;
    std::byte unused{};
    decode(taken, {&unused, 1});
  }

  /// Moves `from` past what the library took. Returns how many bytes it wrote.
  std::size_t decode(std::span<const std::byte>& from, std::span<std::byte> to) {
    ZSTD_inBuffer in{from.data(), from.size(), 0};
    ZSTD_outBuffer out{to.data(), to.size(), 0};
    std::size_t wanted = 0;
    if (info_.codec == Codec::zstd) {
      wanted = ZSTD_decompressStream(zstd_.get(), &out, &in);
      if (ZSTD_isError(wanted) != 0) fail_in_zstd(wanted);
    } else {
      in.pos = in.size;
      out.pos = out.size;
      wanted = LZ4F_decompress(lz4_.get(), out.dst, &out.pos, in.src, &in.pos, nullptr);
      if (LZ4F_isError(wanted) != 0) fail_in_lz4(LZ4F_getErrorName(wanted));
    }
    from = from.subspan(in.pos);
    if (wanted == 0) inside_ = Inside::nothing;
    return out.pos;
  }

  void decode_legacy_block(int packed) {
    legacy_.resize(legacy_block_bytes + LZ4_COMPRESSBOUND(legacy_block_bytes));
    take(legacy_.data() + legacy_block_bytes, packed);
    auto* room = reinterpret_cast<char*>(legacy_.data());
    const int size =
        LZ4_decompress_safe(room + legacy_block_bytes, room, packed, legacy_block_bytes);
    if (size < 0) fail_in_lz4("a block does not decode");
    legacy_left_ = std::span(legacy_).first(size);
  }

  Input input_;
  std::span<const std::byte> piece_;
  Inside inside_ = Inside::nothing;
  RecordInfo info_{.codec = Codec::zstd, .checksum = true};
  std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> lz4_{
      nullptr, LZ4F_freeDecompressionContext};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{nullptr, ZSTD_freeDCtx};
  std::vector<std::byte> legacy_;  ///< A block's contents, then the block.
  std::span<const std::byte> legacy_left_;
};

ForeignReader::ForeignReader(Input input) : impl_(std::make_unique<Impl>(std::move(input))) {}
ForeignReader::~ForeignReader() = default;

std::int64_t ForeignReader::read(std::span<std::byte> output) { return impl_->read(output); }
const RecordInfo& ForeignReader::info() const { return impl_->info(); }

}  // namespace framewell::codec
