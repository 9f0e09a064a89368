#pragma once

#include <chrono>
#include <functional>

#include <framewell/pack_file.hpp>

#include "pipeline/replay/ring.hpp"

namespace framewell::replay {

/// Users' text as part of a file's name: short, with no password, separator or dot.
std::string file_name_of(std::string_view text);

/// Whether a clip may take `bytes` more. It leaves the last of a disk to the program's other files,
/// whose writes would otherwise fail in the moment before the clip is removed.
bool leaves_room(const std::filesystem::space_info& disk, std::uintmax_t bytes);

/// Writes one clip's records into its parts, and tells of each part once, whatever becomes of it.
class ClipFiles {
 public:
  /// `clip` has its source, name and id.
  ClipFiles(const Runtime& runtime, Clip clip, ClipOptions options, double frame_rate,
            std::function<void(const Clip&)> tell);

  void miss(std::int64_t frames) { clip_.missed += frames; }
  /// Returns false once the disk has failed. The clip is then over.
  bool write(const Record& record, std::span<const std::byte> bytes);
  /// `cause` is why it ends early, or has no frames.
  void finish(std::optional<Error> cause);
  bool empty() const { return clip_.frames == 0; }

 private:
  void open_part();
  void close_part(bool continues);
  void lose(const Error& cause);

  const Runtime& runtime_;
  Clip clip_;
  const ClipOptions options_;
  const double frame_rate_;
  const std::function<void(const Clip&)> tell_;
  const std::chrono::system_clock::time_point asked_ = std::chrono::system_clock::now();
  std::optional<PackWriter> writer_;
  double part_at_ = 0;
};

}  // namespace framewell::replay
