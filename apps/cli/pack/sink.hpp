#pragma once

#include <framewell/pack_file.hpp>

#include "cli/io/output.hpp"
#include "cli/pack/options.hpp"

namespace framewell::cli {

/// By --as, by OUT's name, or else as the frames came. Refuses a name that promises a video.
FrameForm form_for(const UnpackCommandOptions& options, const PackReader& reader);

/// Writes what was unpacked.
class Sink {
 public:
  /// An empty path means standard output.
  explicit Sink(const std::filesystem::path& path, FrameForm form = FrameForm::raw,
                const PackMetadata& metadata = {});

  void write(std::span<const std::byte> bytes);
  void write(const RecordContents& record);
  /// In place of a record that is lost.
  void skip() { frame_line_.clear(); }
  void close();

  /// False once a pipe's reader has gone.
  bool is_wanted() const { return wanted_; }
  /// The bytes among the frames that had no place.
  std::int64_t left_out() const { return left_out_; }
  double disk_ms() const { return disk_ms_; }

 private:
  void write_y4m(const FrameView& picture, std::string_view bytes);
  void put(std::string_view bytes);

  Output output_;
  FrameForm form_;
  double frame_rate_;
  bool was_y4m_ = false;
  std::string first_line_;  ///< Until it is written.
  std::string frame_line_;  ///< The next frame's own, if it has one.
  std::optional<FrameView> picture_;
  std::string planes_;
  bool wanted_ = true;
  std::int64_t left_out_ = 0;
  double disk_ms_ = 0;
};

}  // namespace framewell::cli
