#include "cli/monitor/signals.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "cli/status.hpp"

namespace framewell::cli {

Signals::Signals(std::initializer_list<int> numbers) {
  sigset_t held;
  sigemptyset(&held);
  for (const int number : numbers) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held, number);
  }
  descriptor_ = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
  if (descriptor_ < 0) fail(ErrorCode::io, "cannot wait for signals: {}", std::strerror(errno));
  pthread_sigmask(SIG_BLOCK, &held, &inherited_);
}

Signals::~Signals() { close(descriptor_); }

Signals::Wake Signals::wait(Clock::time_point due, int descriptor) const {
  std::array<pollfd, 2> sources{{{descriptor_, POLLIN}, {descriptor, POLLIN}}};
  poll(sources.data(), sources.size(), milliseconds_until(due));
  signalfd_siginfo info{};
  if (read(descriptor_, &info, sizeof info) != sizeof info)
    return {.input = sources[1].revents != 0};
  return {.signal = static_cast<int>(info.ssi_signo), .from_terminal = info.ssi_code == SI_KERNEL};
}

int milliseconds_until(Signals::Clock::time_point due) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(due - Signals::Clock::now());
  return static_cast<int>(std::max<std::int64_t>(0, left.count()));
}

Signals::Clock::time_point next_turn(Signals::Clock::time_point due,
                                     std::chrono::duration<double> interval) {
  const auto step = std::chrono::round<Signals::Clock::duration>(interval);
  const auto now = Signals::Clock::now();
  return now < due ? due : due + ((now - due) / step + 1) * step;
}

}  // namespace framewell::cli
