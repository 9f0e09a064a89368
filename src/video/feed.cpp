#include "video/feed.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "video/wait.hpp"

namespace framewell::video {
namespace {

/// Taken for a camera whose pictures carry no times. Too high a rate is safe, since having to wait
/// for packets shows that there is no backlog.
constexpr double fastest_camera = 120;
/// Over two minutes at 30 frames/s.
constexpr std::int64_t most_skipped_of_a_camera = 4000;

Seconds period_of(const Demuxer& demuxer) {
  const double rate = demuxer.untimed() ? fastest_camera : demuxer.info().frame_rate;
  return Seconds(1 / (rate > 0 ? rate : assumed_frame_rate));
}

Skips::Stamp stamp_of(std::int64_t timestamp) {
  return timestamp != AV_NOPTS_VALUE ? Skips::Stamp(timestamp) : std::nullopt;
}

}  // namespace

Feed::Feed(Demuxer& demuxer, const SourceOptions& options)
    : demuxer_(demuxer),
      options_(options),
      loop_(options.loop && !demuxer.info().live),
      period_(period_of(demuxer)),
      splicer_(demuxer.stream().time_base, period_, demuxer.stream().codecpar->video_delay),
      gate_(options.max_lag) {
  if (demuxer.info().live) backlog_.emplace(Clock::now());
}

Feed::Item Feed::read() {
  for (bool skipped = false;; skipped = true) {
    const Deadline asked = Clock::now();
    AVPacket* packet = next_packet();
    if (packet == nullptr) return {};
    if (admits(*packet, asked)) return {packet, skipped || (rewound_ && packets_in_pass_ == 1)};
    if (backlog_ && skips_.uncounted() > most_skipped_of_a_camera) {
      fail(ErrorCode::io, "no key frame came in {} frames", most_skipped_of_a_camera);
    }
    demuxer_.restart_timeout();
  }
}

AVPacket* Feed::next_packet() {
  for (;;) {
    if (AVPacket* packet = demuxer_.read()) {
      // An empty packet repeats a frame, but a decoder would take it for the end.
      if (packet->size == 0) continue;
      ++packets_in_pass_;
      return packet;
    }
    // A very short file's pictures all wait in the decoder until its second pass begins.
    const bool fruitless = packets_in_pass_ == 0 || (rewound_ && !has_shown_);
    if (!loop_ || fruitless || demuxer_.failure()) return nullptr;
    demuxer_.rewind();
    splicer_.cut();
    packets_in_pass_ = 0;
    rewound_ = true;
  }
}

bool Feed::admits(AVPacket& packet, Deadline asked) {
  if (!options_.loop && !options_.realtime && !demuxer_.info().live) return true;
  // An edit list can hide pictures that are only there for others to refer to.
  const bool shown = (packet.flags & AV_PKT_FLAG_DISCARD) == 0;
  Seconds step = shown ? splicer_.place(packet) : Seconds(0);
  if (demuxer_.untimed()) step = period_;

  Seconds lag{0};
  if (schedule_) lag = wait_for_turn(step);
  if (backlog_) lag = backlog_->take(asked, Clock::now(), step);
  const bool key = (packet.flags & AV_PKT_FLAG_KEY) != 0 || packets_in_pass_ == 1;
  const bool admitted = !has_shown_ || gate_.admits(key, lag);
  if (shown && admitted) skips_.send(stamp_of(packet.pts));
  if (shown && !admitted) skips_.skip(stamp_of(packet.pts));
  return admitted;
}

Seconds Feed::wait_for_turn(Seconds step) {
  // Joined recordings can be hours apart.
  const Deadline due =
      schedule_->advance(std::min<Seconds>({step, options_.timeout, std::chrono::hours(24)}));
  if (!wait_until(due, options_.cancelled)) fail(ErrorCode::cancelled, "reading was cancelled");
  demuxer_.restart_timeout();
  return Clock::now() - due;
}

void Feed::wait_a_frame() {
  if (schedule_) wait_for_turn(period_);
}

std::int64_t Feed::note_frame(std::int64_t timestamp) {
  if (!has_shown_ && options_.realtime && !backlog_) schedule_.emplace(Clock::now());
  has_shown_ = true;
  return skips_.count_before(stamp_of(timestamp));
}

}  // namespace framewell::video
