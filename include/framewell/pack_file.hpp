#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <framewell/export.hpp>
#include <framewell/pack.hpp>
#include <framewell/video.hpp>

/// Files of records, named *.fwp. docs/pack-format.md specifies them.
namespace framewell {

/// At most limits::pack_metadata_bytes in all.
struct PackMetadata {
  double frame_rate = 0;  ///< 0 where unknown.
  std::string source;     ///< Where the contents came from.
  /// Yours to choose. `framewell pack` keeps a Y4M file's first line under "y4m".
  std::map<std::string, std::string> tags;
};

struct PackWriterOptions {
  PackOptions pack;  ///< Bytes take `lz4` where the codec is `frame`.
  /// With the `frame` codec, every Nth frame stands alone, and the others are predicted from the
  /// one before. A change of size or format starts the count again.
  int key_interval = 1;
  PackMetadata metadata;
};

/// What a writer or a reader has done so far.
struct PackTotals {
  std::int64_t records = 0;
  std::int64_t packed_bytes = 0;  ///< A writer's is the size of its file.
  std::int64_t unpacked_bytes = 0;
  bool on_gpu = false;  ///< Whether the codec ran there for any record.
  double codec_ms = 0;  ///< As in PackResult. PackReader::frame adds to neither this nor the next.
  double transfer_ms = 0;
  double disk_ms = 0;
};

/// Writes a file or a pipe from front to back. A record is in the file when its call returns, so a
/// crash loses no earlier one. For one thread at a time.
///
/// A full disk throws ErrorCode::io, and so does every later call. Other errors write nothing.
class FRAMEWELL_API PackWriter {
 public:
  /// Empties a file that is already there.
  PackWriter(const Packer& packer, const std::filesystem::path& path,
             const PackWriterOptions& options = {});
  PackWriter(PackWriter&&) noexcept;
  PackWriter& operator=(PackWriter&&) noexcept;
  ~PackWriter();

  /// The index defaults to one more than the last frame's, and the time to index / frame_rate.
  void write(const Frame& frame, std::optional<double> time = {},
             std::optional<std::int64_t> index = {});
  void write(const BytesView& bytes);
  /// Frames and bytes as one batch, which a GPU needs to be fast. `previous` and `output` are
  /// ignored.
  void write(std::span<const PackItem> items);
  /// Copies a record in host memory as it is. A predicted one must follow the frame that it needs.
  void write_record(const BytesView& record);

  /// Adds the index and waits for the disk. The destructor does too, but cannot report a failure.
  void close();

  PackTotals totals() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

struct RecordContents {
  RecordInfo info;
  std::span<const std::byte> bytes;  ///< In host memory of the reader's, until its next call.
  std::optional<Error> error;        ///< With it there are no bytes, and perhaps no info.
};

/// Reads records by position, from 0, and fastest in order. For one thread at a time.
///
/// A damaged record throws ErrorCode::damaged_data, as do the frames predicted from it. The others
/// can still be read. A position past the end throws ErrorCode::invalid_argument.
class FRAMEWELL_API PackReader {
 public:
  /// Throws ErrorCode::unreadable_source if the file cannot be opened, `damaged_data` if it is not
  /// a packed file, and `unsupported` if it is of a later version.
  PackReader(const Packer& packer, const std::filesystem::path& path);
  PackReader(PackReader&&) noexcept;
  PackReader& operator=(PackReader&&) noexcept;
  ~PackReader();

  const PackMetadata& metadata() const;
  /// Of whole records, and of those among them that hold frames.
  std::int64_t count() const;
  std::int64_t frame_count() const;
  /// Set if the file is cut off, or its metadata or index is damaged. Report it after the last
  /// record, or the loss is silent.
  const std::optional<Error>& damage() const;

  RecordInfo info(std::int64_t position);
  /// In the packer's own memory, on its device, with the recorded index and time.
  SourceFrame frame(std::int64_t position);
  /// A frame's planes follow one another, with no padding.
  std::vector<std::byte> bytes(std::int64_t position);
  /// The same for a batch from `first` on, which a GPU needs to be fast: as many records as hold
  /// about `room` bytes, and at least one. Damage is in the results, and not thrown.
  std::vector<RecordContents> read(std::int64_t first, std::int64_t room);

  PackTotals totals() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// What a record of such a frame holds: its planes, with no padding.
FRAMEWELL_API std::int64_t unpacked_bytes(const FrameView& frame);

/// By its contents, whatever its name. False for what is not a regular file.
FRAMEWELL_API bool is_packed_file(const std::filesystem::path& path);

/// Unpacks another program's .lz4 or .zst file or pipe on the CPU, and gives `take` its contents
/// piece by piece. Throws ErrorCode::damaged_data.
FRAMEWELL_API Codec unpack_foreign_file(
    const std::filesystem::path& path, const std::function<void(std::span<const std::byte>)>& take);

}  // namespace framewell
