#include "core/event.hpp"

#include <algorithm>
#include <thread>

#include "core/fail.hpp"

namespace framewell::detail {

void Event::wait(Deadline deadline) const {
  using namespace std::chrono_literals;
  const auto start = Clock::now();
  while (!done()) {
    const auto now = Clock::now();
    if (now >= deadline) {
      fail(ErrorCode::deadline_exceeded, "the GPU did not finish within {:.0f} ms",
           milliseconds(now - start));
    }
    // A wait overshoots by a sixteenth at most, and a long one costs almost no CPU.
    const auto nap = std::clamp<Clock::duration>((now - start) / 16, 10us, 2ms);
    std::this_thread::sleep_for(std::min(nap, deadline - now));
  }
}

}  // namespace framewell::detail
