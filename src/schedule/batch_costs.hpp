#pragma once

#include <cstdint>
#include <vector>

#include "core/clock.hpp"

namespace framewell::schedule {

/// How long batches take, learnt from those that ran. Sizes that pad to the same power of two count
/// as one.
class BatchCosts {
 public:
  void record(std::int64_t size, Clock::duration taken);

  /// A time that few batches of this size exceed. Where none has run, that of a smaller size, or
  /// zero: nothing is shed on a guess.
  Clock::duration of(std::int64_t size) const;

 private:
  struct Estimate {
    Clock::duration mean{};
    Clock::duration spread{};
  };

  std::vector<Estimate> by_doubling_;
};

}  // namespace framewell::schedule
