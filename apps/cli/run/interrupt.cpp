#include "cli/run/interrupt.hpp"

#include <atomic>
#include <chrono>
#include <csignal>

namespace framewell::cli {
namespace {

using Clock = std::chrono::steady_clock;

// `timeout` and its like signal the process and then its group, which is still one request.
constexpr std::chrono::milliseconds same_request{100};

// A signal handler can reach nothing but static storage.
std::atomic<Clock::time_point> first_request;
static_assert(decltype(first_request)::is_always_lock_free);

void on_signal(int number) {
  const Clock::time_point now = Clock::now();
  Clock::time_point first;
  if (first_request.compare_exchange_strong(first, now) || now - first < same_request) return;
  // A closing terminal and its shell each send one, and nobody is there to insist.
  if (number == SIGHUP) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // It stays ignored under nohup.
  struct sigaction inherited {};
  sigaction(SIGHUP, nullptr, &inherited);
  if (inherited.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

bool interrupted() noexcept { return first_request.load() != Clock::time_point(); }

}  // namespace framewell::cli
