#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/error.hpp>
#include <framewell/export.hpp>
#include <framewell/frame.hpp>

/// Lossless compression of frames and of any bytes, into records that describe themselves.
namespace framewell {

class Runtime;

/// `frame` is for pictures alone. The stock lz4 and zstd commands read the others' records.
enum class Codec { frame, lz4, zstd };

FRAMEWELL_API std::string_view to_string(Codec codec) noexcept;

struct PackOptions {
  std::optional<Codec> codec;  ///< Unset means `frame` for frames, and `lz4` for bytes.
  bool checksum = true;
  std::int64_t chunk_bytes = 64 << 10;  ///< What LZ4 and Zstandard pack alone: 4 KiB to 4 MiB.
};

struct UnpackOptions {
  /// Say `frame` if the records are of that codec. Otherwise the headers of those in GPU memory are
  /// read first, which waits for their streams.
  std::optional<Codec> codec;
};

/// A frame, or else bytes, and the room for its record.
struct PackItem {
  Frame frame;
  /// Of the same format and size. The `frame` codec predicts from it, so unpacking needs it too.
  Frame previous;
  BytesView bytes;
  double time = 0;  ///< In seconds. Kept in the record, as is the index.
  std::int64_t index = 0;
  OutputBytes output;  ///< Of packed_bound() bytes or more.
};

/// A record, and the room for its contents: `frame`, or else `bytes`.
struct UnpackItem {
  BytesView record;  ///< It may reach past the record's end.
  /// What a predicted record was packed against. It may be this item's output, or an
  /// earlier one's.
  Frame previous;
  OutputFrame frame;
  OutputBytes bytes;  ///< A frame's planes follow one another here, with no padding.
};

/// What a record says of itself.
struct RecordInfo {
  int version = 0;  ///< Of the format. 0 for LZ4 or Zstandard that another program wrote.
  Codec codec = Codec::frame;
  bool checksum = false;
  bool predicted = false;  ///< It needs the frame before it.
  std::int64_t packed_bytes = 0;
  std::int64_t unpacked_bytes = 0;
  std::optional<FrameView> frame;  ///< With no planes. Unset for bytes.
  double time = 0;                 ///< In seconds.
  std::int64_t index = 0;
};

struct PackOutcome {
  std::int64_t bytes = 0;      ///< How many were written, not counting a frame's padding.
  std::optional<Error> error;  ///< For a damaged record. What its output holds is then undefined.
};

struct PackResult {
  std::vector<PackOutcome> items;
  bool on_gpu = false;     ///< Where the codec ran.
  double codec_ms = 0;     ///< On a GPU, by its events.
  double transfer_ms = 0;  ///< To and from the host.
};

/// A batch that a GPU may still be working on. Dropping it does not stop the work.
class FRAMEWELL_API PackJob {
 public:
  bool done() const;
  /// May be called again.
  PackResult wait() const;

  class Impl;

 private:
  friend class Packer;
  explicit PackJob(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<Impl> impl_;
};

struct PackerOptions {
  std::string name = "codec";  ///< The owner of its scratch memory in the ledger.
  /// One of the runtime's GPUs, or Location::host. Unset means the runtime's first device.
  std::optional<int> gpu;
  int threads = 0;  ///< For the CPU path. Zero means one for each core.
};

/// The most that a record can take: under 1% and 256 bytes more than its contents.
FRAMEWELL_API std::int64_t packed_bound(const FrameView& frame, const PackOptions& options = {});
FRAMEWELL_API std::int64_t packed_bound(std::int64_t bytes, const PackOptions& options = {});

/// Packs and unpacks on one device, from and to host memory or that GPU's. It keeps its scratch
/// memory, so repeated calls allocate none. Copies share it, and calls from several threads take
/// turns. Records in GPU memory start at multiples of 16 bytes, and their sizes are such multiples.
///
/// A batch with a host output is done on return; any other is only queued. Either way the work
/// follows what each GPU buffer's stream holds, that stream's later work follows it, and host
/// inputs are free on return. GPU buffers must live until the job is done.
class FRAMEWELL_API Packer {
 public:
  explicit Packer(const Runtime& runtime, const PackerOptions& options = {});

  /// These check every item's arguments before they start on any.
  PackJob pack(std::span<const PackItem> items, const PackOptions& options = {}) const;
  PackJob unpack(std::span<const UnpackItem> items, const UnpackOptions& options = {}) const;

  /// Reads only the header, but for another program's LZ4 or Zstandard, which it may decode.
  /// Throws ErrorCode::damaged_data, or `unsupported` for a later version of the format.
  RecordInfo describe(const BytesView& record) const;

  /// One record at a time. These wait, and throw any failure.
  std::vector<std::byte> pack_frame(const Frame& frame, const PackOptions& options = {}) const;
  std::vector<std::byte> pack_bytes(const BytesView& bytes, const PackOptions& options = {}) const;
  /// Into the packer's own memory, on its device.
  Frame unpack_frame(const BytesView& record, const Frame& previous = {}) const;
  std::vector<std::byte> unpack_bytes(const BytesView& record) const;

  class Impl;

 private:
  std::shared_ptr<Impl> impl_;
};

}  // namespace framewell
