#include "video/wait.hpp"

#include <algorithm>
#include <thread>

namespace framewell::video {

bool is_cancelled(const std::function<bool()>& cancelled) noexcept {
  try {
    return cancelled && cancelled();
  } catch (...) {
    return true;
  }
}

bool wait_until(Deadline end, const std::function<bool()>& cancelled) {
  // As often as FFmpeg asks while it waits for the network.
  constexpr std::chrono::milliseconds poll{100};
  while (!is_cancelled(cancelled)) {
    const Deadline now = Clock::now();
    if (now >= end) return true;
    std::this_thread::sleep_until(cancelled ? std::min(end, now + poll) : end);
  }
  return false;
}

}  // namespace framewell::video
