#pragma once

#include "codec/file/record_file.hpp"

namespace framewell {

class PackReader::Impl {
 public:
  Impl(Packer packer, const std::filesystem::path& path) : file(path), packer_(std::move(packer)) {}

  RecordInfo info(std::int64_t position);
  SourceFrame frame(std::int64_t position);
  std::vector<RecordContents> read(std::int64_t first, std::int64_t room);
  PackTotals totals() const;

  codec::RecordFile file;

 private:
  /// The frame that was read last, from which the next one may be predicted.
  struct Link {
    std::int64_t position = -1;
    Frame frame;
    std::optional<std::int64_t> lost;  ///< The damaged record that it is, or that it needs.
  };

  bool is_frame(std::int64_t position) const {
    return file.kind(position) != codec::RecordKind::bytes;
  }
  bool is_predicted(std::int64_t position) const {
    return file.kind(position) == codec::RecordKind::predicted_frame;
  }
  /// The first frame from `position` on, or else `end`.
  std::int64_t next_frame(std::int64_t position, std::int64_t end) const;
  bool next_is_predicted(std::int64_t position) const;

  /// Makes `last_` the frame before this one, if this one needs it.
  void catch_up_to(std::int64_t position);
  SourceFrame unpack_next(std::int64_t position);

  /// Reads a batch's headers, and gives each sound record its place in `contents_`.
  std::vector<RecordContents> plan(std::int64_t first, std::int64_t room);
  void unpack(std::int64_t first, std::span<RecordContents> batch);
  /// Spreads each loss to the frames that depend on it, and moves `last_` on.
  void settle(std::int64_t first, std::span<RecordContents> batch);

  void check_position(std::int64_t position) const;
  /// With the file's name and the position.
  Error placed(std::int64_t position, const Error& error) const;
  static Error follows_loss(std::int64_t lost);
  static Error lacks_previous();
  void count_in(const RecordInfo& info);

  Packer packer_;
  Link last_;
  codec::Room contents_;
  PackTotals totals_;
};

}  // namespace framewell
