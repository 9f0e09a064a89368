#include <utility>

#include "core/fail.hpp"
#include "video/decoder.hpp"
#include "video/feed.hpp"
#include "video/ffmpeg_log.hpp"
#include "video/sources.hpp"

namespace framewell::video {
namespace {

/// Seconds since the first frame. Where stamps are missing or start again, it counts on by frames.
class Timeline {
 public:
  double next(std::optional<double> stamp, std::int64_t frames, double frame_rate) {
    const double rate = frame_rate > 0 ? frame_rate : assumed_frame_rate;
    const double counted = last_ ? *last_ + static_cast<double>(frames) / rate : 0;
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
      : log_(std::move(log)),
        info_{.name = address.name},
        has_password_(address.has_password),
        gpu_(gpu) {
    const LogScope scope(log_, address.name, has_password_);
    try {
      demuxer_.emplace(address, options);
      info_ = demuxer_->info();
      info_.live |= options.realtime;
      if (options.loop) info_.frame_count = 0;
      feed_.emplace(*demuxer_, options);
      // Probing may already have met the cut in a short file.
      if (!demuxer_->joins_midway() && LogScope::container_failed()) note_damage();
      decoder_.emplace(*demuxer_->stream().codecpar, demuxer_->stream().time_base, info_,
                       Presentation{options.matrix, options.range, demuxer_->orientation()},
                       info_.still ? nullptr : gpu, options.cancelled, log_);
      info_.gpu = decoder_->gpu();
    } catch (const Refusal& refusal) {
      close();
      throw Refusal(fmt::format("{}: {}", info_.name, refusal.what()));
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
  bool is_camera() const { return demuxer_ && demuxer_->info().live; }

 private:
  std::optional<SourceFrame> next_frame() {
    demuxer_->restart_timeout();
    if (draining_) feed_->wait_a_frame();
    std::optional<Decoded> decoded = decode(std::nullopt);
    while (!decoded && !draining_) {
      // A loop does not hide damage: the file ends with its error.
      if (damage_) feed_->stop_looping();
      const Feed::Item item = feed_->read();
      draining_ = item.packet == nullptr;
      if (!draining_ && (item.packet->flags & AV_PKT_FLAG_CORRUPT) != 0) note_gap();
      const Deadline start = Clock::now();
      decoded = decode(item);
      demuxer_->extend_timeout(Clock::now() - start);
    }
    if (!decoded) return std::nullopt;
    const std::int64_t skipped = feed_->note_frame(decoded->timestamp);
    const double time = timeline_.next(seconds(decoded->timestamp), skipped + 1, info_.frame_rate);
    info_.gpu = decoded->frame.view().location.gpu;
    if (info_.conversion_loss.empty()) info_.conversion_loss = std::move(decoded->loss);
    frames_ += skipped;
    return SourceFrame{.frame = std::move(decoded->frame),
                       .index = frames_++,
                       .time = time,
                       .skipped = skipped,
                       .decoded = Clock::now()};
  }

  /// With no item, gives a picture that was waiting.
  std::optional<Decoded> decode(const std::optional<Feed::Item>& item) {
    std::optional<TraceRange> range;
    if (gpu_ && item) range.emplace(*gpu_, "decode");
    if (item && item->after_break) {
      decoder_->restart(*item->packet);
    } else if (item) {
      decoder_->send(item->packet);
    }
    std::optional<Decoded> decoded = decoder_->receive();
    if (decoder_->take_damage() || LogScope::container_failed()) note_damage();
    return decoded;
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
    if (is_camera()) log_.warning("{}: some data arrived damaged{}", info_.name, *damage_);
  }

  /// A transport stream's packet counter also jumps where two whole recordings were joined.
  void note_gap() {
    if (is_camera() || !demuxer_->joins_midway()) return note_damage();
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
    if (is_camera()) {
      fail(ErrorCode::io, "the camera hung up after {} frames", frames_);
    }
    if (damage_) {
      fail(ErrorCode::io, "it is cut off or damaged{}; {} frames could be read", *damage_, frames_);
    }
  }

  void close() noexcept {
    const LogScope scope;
    if (feed_) info_.skipped_at_end = feed_->uncounted_skips();
    decoder_.reset();
    gpu_.reset();
    feed_.reset();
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
  std::shared_ptr<Device> gpu_;
  std::optional<Demuxer> demuxer_;
  std::optional<Feed> feed_;
  std::optional<Decoder> decoder_;
  Timeline timeline_;
  std::int64_t frames_ = 0;
  bool draining_ = false;
  bool reported_gap_ = false;
  std::optional<std::string> damage_;
};

}  // namespace

bool is_camera(const Source& source) {
  const auto* stream = dynamic_cast<const StreamSource*>(&source);
  return stream != nullptr && stream->is_camera();
}

std::unique_ptr<Source> open_stream(const Address& address, const SourceOptions& options,
                                    const std::shared_ptr<Device>& gpu, const Log& log) {
  auto source = std::make_unique<StreamSource>(address, options, gpu, log);
  if (!source->info().still || !(options.loop || options.realtime)) return source;
  return open_repeated_image(address, options, log);
}

}  // namespace framewell::video
