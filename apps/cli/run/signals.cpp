#include "cli/run/signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>

namespace framewell::cli {
namespace {

using Clock = std::chrono::steady_clock;

// `timeout` and its like signal the process and then its group, which is still one request.
constexpr std::chrono::milliseconds same_request{100};

// A signal handler can reach nothing but static storage.
std::atomic<Clock::time_point> first_request;
std::atomic<bool> reload_requested;
std::atomic<bool> clips_requested;
std::atomic<bool> ends_with_terminal;
static_assert(decltype(first_request)::is_always_lock_free);

bool has_terminal() {
  const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (terminal >= 0) close(terminal);
  return terminal >= 0;
}

void on_interrupt(int number) {
  const Clock::time_point now = Clock::now();
  Clock::time_point first;
  if (first_request.compare_exchange_strong(first, now) || now - first < same_request) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void on_hangup(int /*number*/) {
  const int saved = errno;
  if (ends_with_terminal && !has_terminal()) {
    Clock::time_point never;
    first_request.compare_exchange_strong(never, Clock::now());
  } else {
    reload_requested = true;
  }
  errno = saved;
}

/// Returns whether it was ignored until now.
bool handle(int number, void (*handler)(int)) {
  struct sigaction action {};
  struct sigaction inherited {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, &inherited);
  return inherited.sa_handler == SIG_IGN;
}

}  // namespace

void catch_hangups() { ends_with_terminal = !handle(SIGHUP, on_hangup) && has_terminal(); }

void catch_interrupts() {
  handle(SIGINT, on_interrupt);
  handle(SIGTERM, on_interrupt);
}

void catch_clip_requests() {
  handle(SIGUSR1, [](int /*number*/) { clips_requested = true; });
}

bool interrupted() noexcept { return first_request.load() != Clock::time_point(); }

bool take_reload_request() noexcept { return reload_requested.exchange(false); }

bool take_clip_request() noexcept { return clips_requested.exchange(false); }

}  // namespace framewell::cli
