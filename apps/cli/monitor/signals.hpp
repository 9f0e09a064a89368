#pragma once

#include <chrono>
#include <csignal>
#include <initializer_list>

namespace framewell::cli {

/// Holds signals back for good, so that a loop can take them in turn. Make it before any thread
/// starts. One that the parent had us ignore, as nohup does, stays ignored.
class Signals {
 public:
  using Clock = std::chrono::steady_clock;

  struct Wake {
    int signal = 0;
    bool from_terminal = false;  ///< Then the whole foreground group has had it.
    bool input = false;
  };

  Signals(std::initializer_list<int> numbers);
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals();

  /// Until a signal, something to read from `descriptor`, or `due`.
  Wake wait(Clock::time_point due, int descriptor = -1) const;

  /// Those that were blocked before.
  const sigset_t& inherited() const noexcept { return inherited_; }

 private:
  sigset_t inherited_{};
  int descriptor_;
};

/// A timeout for poll().
int milliseconds_until(Signals::Clock::time_point due);

/// The first of the times `interval` apart from `due` that is still to come.
Signals::Clock::time_point next_turn(Signals::Clock::time_point due,
                                     std::chrono::duration<double> interval);

}  // namespace framewell::cli
