#include "video/splicer.hpp"

#include <algorithm>
#include <cmath>

namespace framewell::video {

Splicer::Splicer(AVRational time_base, Seconds period, int reordering)
    : tick_(av_q2d(time_base)),
      period_(period),
      period_ticks_(std::llround(std::clamp(period.count() / tick_, 1.0, 1e15))),
      reordering_(reordering) {}

// The sums saturate, as a stream may hold any stamp at all.
Seconds Splicer::place(AVPacket& packet) {
  // No picture is sent this many frames after one that is shown later.
  constexpr int most_reordered = 64;
  const std::int64_t raw = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
  if (raw == AV_NOPTS_VALUE) {
    if (position_) position_ = av_sat_add64(*position_, period_ticks_);
    return period_;
  }
  if (latest_) {
    const std::int64_t back = av_sat_sub64(*latest_, av_sat_add64(raw, offset_));
    const bool key = (packet.flags & AV_PKT_FLAG_KEY) != 0;
    if (cut_ || back > (key ? 0 : most_reordered * std::max(period_ticks_, latest_duration_))) {
      offset_ = av_sat_sub64(av_sat_add64(*latest_, latest_duration_), raw);
    }
  }
  cut_ = false;
  for (std::int64_t* stamp : {&packet.pts, &packet.dts}) {
    if (*stamp != AV_NOPTS_VALUE) *stamp = av_sat_add64(*stamp, offset_);
  }
  const std::int64_t stamp = av_sat_add64(raw, offset_);
  if (!latest_ || stamp > *latest_) {
    latest_ = stamp;
    const bool stated = packet.duration > 0 && packet.duration <= INT32_MAX;
    latest_duration_ = stated ? packet.duration : period_ticks_;
  }
  return step_to(stamp);
}

// Decoding stamps would tell this, but Matroska and RTP have none.
Seconds Splicer::step_to(std::int64_t stamp) {
  held_.insert(stamp);
  if (std::ssize(held_) <= reordering_) return period_;
  const std::int64_t shown = held_.extract(held_.begin()).value();
  const std::optional<std::int64_t> before = position_;
  position_ = std::max(shown, before.value_or(shown));
  return before ? Seconds(static_cast<double>(av_sat_sub64(*position_, *before)) * tick_) : period_;
}

}  // namespace framewell::video
