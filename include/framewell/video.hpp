#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <framewell/export.hpp>
#include <framewell/frame.hpp>

namespace framewell {

struct SourceOptions {
  bool gpu_decode = true;
  std::optional<ColorMatrix> matrix;  ///< Overrides the stream's tag, as does the range.
  std::optional<ColorRange> range;
  std::chrono::milliseconds timeout{10'000};  ///< For a camera to answer or send a frame.
  /// Plays a file at its own pace, as a camera: it does not wait for its reader.
  bool realtime = false;
  bool loop = false;      ///< Starts a file again at its end. Frames and times count on.
  bool reconnect = true;  ///< A camera that is absent, stalls or hangs up is tried again.
  /// Polled while waiting; returning true ends the wait with ErrorCode::cancelled.
  std::function<bool()> cancelled;
};

struct SourceFrame {
  Frame frame;
  std::int64_t index = 0;
  double time = 0;   ///< Seconds since the source's first frame.
  std::string file;  ///< Within a folder, the image's name. Otherwise empty.
  /// The frames just before it that were not decoded, so as to catch up. The index counts them.
  std::int64_t skipped = 0;
  std::chrono::steady_clock::time_point decoded;
};

struct SourceInfo {
  std::string name;       ///< As given, less any password.
  bool still = false;     ///< An image, or a folder of them.
  bool live = false;      ///< A camera, which does not wait for its reader.
  double frame_rate = 0;  ///< 0 where unknown, as is the count.
  std::int64_t frame_count = 0;
};

/// A video file, an image, a folder of images or a camera. For one thread at a time.
class FRAMEWELL_API Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// The next frame, or nothing at the end. After an error it may be called again: a folder goes
  /// on with its next image, and what cannot go on reports its end.
  virtual std::optional<SourceFrame> read() = 0;
  virtual const SourceInfo& info() const noexcept = 0;
};

/// Encodes host RGB frames into the kind of video that the file's extension names.
class FRAMEWELL_API VideoWriter {
 public:
  /// The first frame sets the size, and later ones are fitted into it. The rate is nominal: the
  /// frames' times decide when each is shown.
  VideoWriter(const std::filesystem::path& path, double frame_rate);
  VideoWriter(VideoWriter&&) noexcept;
  VideoWriter& operator=(VideoWriter&&) noexcept;
  ~VideoWriter();

  /// `time` is in seconds from any origin, as in SourceFrame.
  void write(const Frame& frame, double time);
  /// Finishes the file. The destructor does too, but cannot report a failure.
  void close();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Writes a host RGB frame as PNG or JPEG, by the file's extension.
FRAMEWELL_API void write_image(const std::filesystem::path& path, const Frame& frame);

/// The text with the passwords of its URLs taken out.
FRAMEWELL_API std::string without_passwords(std::string_view text);

}  // namespace framewell
