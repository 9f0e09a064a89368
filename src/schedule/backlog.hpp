#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "core/clock.hpp"

namespace framewell::schedule {

/// One source's frames that wait for room, oldest first. A file's wait for as long as it takes.
/// A camera's ride out a burst, but then give way to newer ones; its newest always stays.
template <typename Frame>
class Backlog {
 public:
  static constexpr std::chrono::milliseconds patience{60};
  /// After a drop. It is about a batch's time, so a fast camera still has frames for its share.
  static constexpr std::chrono::milliseconds patience_under_overload{20};
  static constexpr std::chrono::seconds overload_lasts{1};
  static constexpr std::size_t most_frames = 64;

  bool empty() const { return frames_.empty(); }
  std::size_t size() const { return frames_.size(); }
  Clock::time_point newest() const { return empty() ? Clock::time_point() : frames_.back().second; }

  void push(Frame frame, Clock::time_point now) { frames_.emplace_back(std::move(frame), now); }

  Frame pop() {
    Frame frame = std::move(frames_.front().first);
    frames_.pop_front();
    return frame;
  }

  /// Moves out what a camera should no longer send. Call it after a push and before a pop.
  void shed(Clock::time_point now, std::vector<Frame>& superseded) {
    while (size() > 1) {
      const auto allowed = now < overloaded_until_ ? patience_under_overload : patience;
      if (size() <= most_frames && now - frames_.front().second <= allowed) return;
      superseded.push_back(pop());
      overloaded_until_ = now + overload_lasts;
    }
  }

 private:
  std::deque<std::pair<Frame, Clock::time_point>> frames_;
  Clock::time_point overloaded_until_ = Clock::time_point::min();
};

}  // namespace framewell::schedule
