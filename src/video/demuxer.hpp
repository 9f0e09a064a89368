#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include <framewell/video.hpp>

#include "core/clock.hpp"
#include "video/picture.hpp"

namespace framewell::video {

/// For a source that states none.
inline constexpr double assumed_frame_rate = 25;

enum class Transport { file, http, rtsp };

struct Address {
  Transport transport = Transport::file;
  std::string location;  ///< A path, or an escaped URL.
  std::string name;      ///< Safe to show.
  bool has_password = false;
};

/// A failure to open that another try would only repeat.
class Refusal : public Error {
 public:
  explicit Refusal(const std::string& message) : Error(ErrorCode::unreadable_source, message) {}
};

/// The packets of a file's or a camera's video stream. Call it inside a LogScope.
class Demuxer {
 public:
  Demuxer(const Address& address, const SourceOptions& options);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;
  ~Demuxer();

  const AVStream& stream() const { return *stream_; }
  const SourceInfo& info() const { return info_; }
  Orientation orientation() const;
  /// A camera's JPEGs carry no times, so FFmpeg makes some up.
  bool untimed() const;
  /// Whether it can begin between two key frames and be sound.
  bool joins_midway() const;

  /// Gives the other end the whole timeout again.
  void restart_timeout();
  /// By time that was not the other end's to use.
  void extend_timeout(Clock::duration time);
  /// Null at the end, and valid until the next call. Throws on a timeout or cancellation.
  AVPacket* read();
  /// Goes back to a file's first packet. The stream is then another object.
  void rewind();
  /// Why the end came early, if it did.
  const std::optional<Error>& failure() const { return failure_; }

 private:
  struct Extent {
    std::int64_t position;
    std::int64_t size;
  };

  void open();
  void probe();
  void select_stream();
  void keep_only(int index);
  void check_open(int status);
  void check_interruption(ErrorCode timeout_code) const;
  /// Whether the header of a download says when it ends. Ask before probing, which guesses.
  bool states_length() const;
  /// For the formats whose partial last packet FFmpeg drops without a word.
  bool ends_midway() const;
  bool format_is(const char* names) const;
  bool holds_images() const;
  static int interrupt(void* demuxer) noexcept;

  Transport transport_;
  std::string location_;
  std::chrono::milliseconds timeout_;
  std::function<bool()> cancel_requested_;
  Deadline deadline_ = Deadline::max();
  bool cancelled_ = false;
  bool timed_out_ = false;
  SourceInfo info_;
  std::optional<Error> failure_;
  std::optional<Extent> last_packet_;
  Owned<AVIOContext> io_;
  Owned<AVFormatContext> format_;
  Owned<AVPacket> packet_;
  AVStream* stream_ = nullptr;
};

/// By its extension, in either case.
bool named_as_image(const std::filesystem::path& path);

}  // namespace framewell::video
