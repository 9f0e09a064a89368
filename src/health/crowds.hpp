#pragma once

#include <map>
#include <mutex>

#include "core/clock.hpp"

namespace framewell::health {

/// How many batches, of all models, run side by side on each device. Safe from any thread.
class Crowds {
 public:
  struct Entry {
    int gpu = 0;
    Clock::time_point time;
    std::uint64_t batch_ticks = 0;
  };

  Entry enter(int gpu, Clock::time_point now);
  /// The mean number of batches while this one ran, itself included.
  double leave(const Entry& entry, Clock::time_point now);

 private:
  struct Crowd {
    void advance(Clock::time_point now);

    int batches = 0;
    Clock::time_point time;
    std::uint64_t batch_ticks = 0;  ///< The integral of `batches`. It may wrap round.
  };

  std::mutex mutex_;
  std::map<int, Crowd> crowds_;
};

}  // namespace framewell::health
