#include "health/watched_camera.hpp"

#include <algorithm>

#include "health/traffic.hpp"

namespace framewell::health {

WatchedCamera::WatchedCamera(std::string name, double gap_ms, Now now)
    : gap_ms_(gap_ms),
      now_(std::move(now)),
      health_{.name = std::move(name)},
      last_frame_(now_()) {}

void WatchedCamera::set_state(CameraState state) {
  const std::lock_guard lock(mutex_);
  if (state == CameraState::streaming) {
    if (health_.state == CameraState::reconnecting) ++health_.reconnections;
    if (health_.state == CameraState::connecting) connected_ = last_frame_ = now_();
  }
  health_.state = state;
}

void WatchedCamera::describe(int gpu, bool live, double frame_rate) {
  const std::lock_guard lock(mutex_);
  health_.gpu = gpu;
  live_ = live;
  frame_rate_ = frame_rate;
}

void WatchedCamera::receive(std::int64_t frames) {
  if (frames == 0) return;
  const std::lock_guard lock(mutex_);
  health_.received += frames;
  last_frame_ = now_();
}

void WatchedCamera::drop(DropReason reason, std::int64_t frames) {
  if (frames == 0) return;
  const std::lock_guard lock(mutex_);
  health_.traffic.drops[reason] += frames;
}

void WatchedCamera::fail(const Error& error) {
  const std::lock_guard lock(mutex_);
  count_error(health_.traffic, error);
}

void WatchedCamera::answer(const Timing& timing) {
  const std::lock_guard lock(mutex_);
  count_answer(health_.traffic, timing);
  if (timing.batch > 0) ++health_.traffic.batches[timing.batch];
}

void WatchedCamera::show_replay(const ReplayHealth& replay) {
  const std::lock_guard lock(mutex_);
  health_.replay = replay;
}

CameraHealth WatchedCamera::snapshot() const {
  const std::lock_guard lock(mutex_);
  return health_;
}

void WatchedCamera::look(Clock::time_point now, Findings& findings) const {
  const std::lock_guard lock(mutex_);
  // Decoders open one after another, so among hundreds a first connection may rightly take long.
  // One that has opened may still wait on the others, or skip to a key frame to catch up.
  const bool starting = health_.traffic.errors.empty() &&
                        (health_.state == CameraState::connecting ||
                         (health_.state == CameraState::streaming && health_.reconnections == 0 &&
                          milliseconds(now - connected_) < 15 * gap_ms_));
  // One that never opened has not been described, and only live ones reconnect.
  const bool live = live_ || health_.state == CameraState::reconnecting;
  if (!live || starting || health_.state == CameraState::ended) return;
  const double ms = milliseconds(now - last_frame_);
  if (ms < std::max(gap_ms_, frame_rate_ > 0 ? 5000 / frame_rate_ : 0)) return;

  std::string message =
      fmt::format("camera {} has sent no frame for {:.1f} s", health_.name, ms / 1000);
  if (health_.state != CameraState::streaming && !health_.traffic.last_error.empty()) {
    message += ": " + health_.traffic.last_error;
  }
  findings.push_back({.kind = EventKind::camera_gap,
                      .subject = health_.name,
                      .message = std::move(message),
                      .evidence = {{"gap_ms", ms},
                                   {"received", health_.received},
                                   {"reconnections", health_.reconnections}}});
  if (frame_rate_ > 0) findings.back().evidence["frame_rate"] = frame_rate_;
}

}  // namespace framewell::health
