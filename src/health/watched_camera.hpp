#pragma once

#include <mutex>

#include "health/board.hpp"
#include "health/findings.hpp"

namespace framewell::health {

/// A camera's counts, and its gaps.
class WatchedCamera final : public CameraRecord {
 public:
  WatchedCamera(std::string name, double gap_ms, Now now);

  void set_state(CameraState state) override;
  void describe(int gpu, bool live, double frame_rate) override;
  void receive(std::int64_t frames) override;
  void drop(DropReason reason, std::int64_t frames) override;
  void fail(const Error& error) override;
  void answer(const Timing& timing) override;
  void show_replay(const ReplayHealth& replay) override;

  CameraHealth snapshot() const;
  void look(Clock::time_point now, Findings& findings) const;

 private:
  const double gap_ms_;
  const Now now_;
  mutable std::mutex mutex_;
  CameraHealth health_;
  bool live_ = false;
  double frame_rate_ = 0;
  Clock::time_point connected_;
  Clock::time_point last_frame_;  ///< Before the first, when it was added or first connected.
};

}  // namespace framewell::health
