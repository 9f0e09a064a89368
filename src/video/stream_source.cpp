#include <utility>

#include "core/fail.hpp"
#include "video/decoder.hpp"
#include "video/ffmpeg_log.hpp"
#include "video/sources.hpp"

namespace framewell::video {
namespace {

constexpr double assumed_frame_rate = 25;

/// Seconds since the first frame. Where stamps are missing or start again, it counts on by frames.
class Timeline {
 public:
  double next(std::optional<double> stamp, double frame_rate) {
    const double counted =
        last_ ? *last_ + 1 / (frame_rate > 0 ? frame_rate : assumed_frame_rate) : 0;
    if (stamp && (!origin_ || *stamp - *origin_ < *last_)) origin_ = *stamp - counted;
    last_ = stamp ? *stamp - *origin_ : counted;
    return *last_;
  }

 private:
  std::optional<double> origin_;
  std::optional<double> last_;
};

class StreamSource final : public Source {
 public:
  StreamSource(const Address& address, const SourceOptions& options,
               const std::shared_ptr<Device>& gpu, Log log)
      : log_(std::move(log)), info_{.name = address.name}, has_password_(address.has_password) {
    const LogScope scope(log_, address.name, has_password_);
    try {
      demuxer_.emplace(address, options);
      info_ = demuxer_->info();
      // Probing may already have met the cut in a short file.
      if (!demuxer_->joins_midway() && LogScope::container_failed()) note_damage();
      decoder_.emplace(demuxer_->stream(), info_,
                       Presentation{options.matrix, options.range, demuxer_->orientation()},
                       info_.still ? nullptr : gpu, log_);
    } catch (...) {
      close_and_rethrow();
    }
  }

  ~StreamSource() override { close(); }

  std::optional<SourceFrame> read() override {
    if (!demuxer_) return std::nullopt;
    const LogScope scope(log_, info_.name, has_password_);
    try {
      std::optional<SourceFrame> frame = next_frame();
      if (!frame) check_end();
      if (!frame || info_.still) close();
      return frame;
    } catch (...) {
      close_and_rethrow();
    }
  }

  const SourceInfo& info() const noexcept override { return info_; }

 private:
  std::optional<SourceFrame> next_frame() {
    demuxer_->restart_timeout();
    for (;;) {
      std::optional<Decoded> decoded = decoder_->receive();
      if (decoder_->take_damage() || LogScope::container_failed()) note_damage();
      if (decoded) {
        const double time = timeline_.next(seconds(decoded->timestamp), info_.frame_rate);
        return SourceFrame{std::move(decoded->frame), frames_++, time};
      }
      if (draining_) return std::nullopt;
      const AVPacket* packet = demuxer_->read();
      draining_ = packet == nullptr;
      if (packet != nullptr && (packet->flags & AV_PKT_FLAG_CORRUPT) != 0) note_gap();
      // An empty packet repeats a frame, but a decoder would take it for the end.
      if (draining_ || packet->size > 0) decoder_->send(packet);
    }
  }

  std::optional<double> seconds(std::int64_t timestamp) const {
    if (demuxer_->untimed()) return milliseconds(Clock::now().time_since_epoch()) / 1000;
    if (timestamp == AV_NOPTS_VALUE) return std::nullopt;
    const AVRational unit = demuxer_->stream().time_base;
    return static_cast<double>(timestamp) * unit.num / unit.den;
  }

  void note_damage() {
    if (damage_ || (frames_ == 0 && demuxer_->joins_midway())) return;
    damage_ = LogScope::detail();
    if (info_.live) log_.warning("{}: some data arrived damaged{}", info_.name, *damage_);
  }

  /// A transport stream's packet counter also jumps where two whole recordings were joined.
  void note_gap() {
    if (info_.live || !demuxer_->joins_midway()) return note_damage();
    if (std::exchange(reported_gap_, true)) return;
    log_.warning("{}: it has a gap or a join near frame {}", info_.name, frames_);
  }

  void check_end() const {
    if (frames_ == 0) {
      fail(ErrorCode::unreadable_source,
           "it has no picture that decodes: it is cut off, damaged, or not a video or an image{}",
           LogScope::detail());
    }
    if (const std::optional<Error>& failure = demuxer_->failure()) {
      fail(ErrorCode::io, "it is cut off after {} frames: {}", frames_, failure->what());
    }
    if (info_.live) {
      fail(ErrorCode::io, "the camera hung up after {} frames, and is not reconnected", frames_);
    }
    if (damage_) {
      fail(ErrorCode::io, "it is cut off or damaged{}; {} frames could be read", *damage_, frames_);
    }
  }

  void close() noexcept {
    const LogScope scope;
    decoder_.reset();
    demuxer_.reset();
  }

  [[noreturn]] void close_and_rethrow() {
    const Error error = current_error();
    close();
    fail(error.code(), "{}: {}", info_.name, error.what());
  }

  Log log_;
  SourceInfo info_;
  bool has_password_;
  std::optional<Demuxer> demuxer_;
  std::optional<Decoder> decoder_;
  Timeline timeline_;
  std::int64_t frames_ = 0;
  bool draining_ = false;
  bool reported_gap_ = false;
  std::optional<std::string> damage_;
};

}  // namespace

std::unique_ptr<Source> open_stream(const Address& address, const SourceOptions& options,
                                    const std::shared_ptr<Device>& gpu, const Log& log) {
  return std::make_unique<StreamSource>(address, options, gpu, log);
}

}  // namespace framewell::video
