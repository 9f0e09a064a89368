#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/export.hpp>
#include <framewell/frame.hpp>

namespace framewell {

struct SourceOptions {
  bool gpu_decode = true;
  std::optional<ColorMatrix> matrix;  ///< Overrides the stream's tag, as does the range.
  std::optional<ColorRange> range;
  std::chrono::milliseconds timeout{10'000};  ///< For a camera to answer or send a frame.
  /// Plays a file at its own pace, as a camera: it does not wait for its reader. Images are shown
  /// 25 to the second.
  bool realtime = false;
  bool loop = false;  ///< Starts a file or folder again at its end. Frames and times count on.
  /// A camera that is absent, stalls or hangs up is tried again; see Source::read. An HTTP URL may
  /// be a file, so unless `realtime` is set it has to answer when it is opened.
  bool reconnect = true;
  std::chrono::milliseconds max_backoff{30'000};  ///< The longest wait between two tries.
  /// A live source whose decoding or reader falls this far behind skips to a later key frame.
  std::chrono::milliseconds max_lag{1000};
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
  std::chrono::steady_clock::time_point decoded;  ///< When it left the decoder.
};

/// Each read may change it: a camera that was absent has no rate yet, and may return with another.
struct SourceInfo {
  std::string name;       ///< As given, less any password.
  bool still = false;     ///< An image, or a folder of them.
  bool live = false;      ///< A camera, which does not wait for its reader.
  double frame_rate = 0;  ///< 0 where unknown, as is the count.
  std::int64_t frame_count = 0;
  int gpu = Location::host;   ///< Where the last frame was decoded, or the first is meant to be.
  bool reconnecting = false;  ///< The last try failed, and another will follow.
  /// Once it has ended: the frames that were skipped after the last one that it gave.
  std::int64_t skipped_at_end = 0;
  /// Empty while every frame has held all the samples that were decoded. Else what the first that
  /// did not has lost, as a clause: "the alpha of its yuva420p pixels is dropped".
  std::string conversion_loss;
};

/// A video file, an image, a folder of images or a camera. For one thread at a time. Only Framewell
/// derives from it, so it may gain functions.
class FRAMEWELL_API Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// The next frame, or nothing at the end. After an error it may be called again: a folder goes
  /// on with its next image, and what cannot go on reports its end.
  ///
  /// With SourceOptions::reconnect, a camera opens even if it is absent. Each failed try is thrown
  /// from here with its cause and the wait, and the next call waits and tries again. Indices and
  /// times count on, while size and codec may change. What trying cannot mend ends it: a bad URL, a
  /// password that is refused at first contact, cancellation, a lost GPU.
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

enum class ImageFormat { jpeg, png };

struct ImageInfo {
  ImageFormat format = ImageFormat::jpeg;
  int width = 0;  ///< As stored, before rotation.
  int height = 0;
};

struct DecodeOptions {
  /// A larger picture is refused from its header, with ErrorCode::limit_exceeded.
  std::optional<std::int64_t> max_pixels;
};

struct EncodeOptions {
  ImageFormat format = ImageFormat::jpeg;
  int quality = 95;  ///< Of a JPEG, from 1 to 100. Below 90, its colour has half the resolution.
};

/// Reads only the header of a JPEG or PNG, and refuses what decode_image would refuse from that.
FRAMEWELL_API ImageInfo inspect_image(std::span<const std::byte> image,
                                      const DecodeOptions& options = {});
/// The host frame that Runtime::open gives for a file of these bytes, decoded on this thread. Any
/// format but JPEG and PNG is ErrorCode::unsupported, and a cut or damage ErrorCode::damaged_data.
FRAMEWELL_API Frame decode_image(std::span<const std::byte> image,
                                 const DecodeOptions& options = {});
/// Takes a host RGB frame.
FRAMEWELL_API std::vector<std::byte> encode_image(const Frame& frame,
                                                  const EncodeOptions& options = {});

/// Writes a host RGB frame as PNG or JPEG, by the file's extension.
FRAMEWELL_API void write_image(const std::filesystem::path& path, const Frame& frame);

/// The text with the passwords of its URLs taken out.
FRAMEWELL_API std::string without_passwords(std::string_view text);

}  // namespace framewell
