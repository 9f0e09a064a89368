#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include <framewell/health.hpp>

namespace framewell::server {

/// What a model or camera answered in the last few seconds.
struct Recent {
  double seconds = 0;
  Histogram latency;
};

/// By name. One that has just appeared, or begun again, is missing.
struct Recents {
  std::map<std::string, Recent> models;
  std::map<std::string, Recent> cameras;
};

/// Samples of the counts, taken as viewers ask. It is plain policy, and is given the time. The
/// figures and the memory do not depend on how many ask, or how often.
class History {
 public:
  using Time = std::chrono::steady_clock::time_point;

  static constexpr std::chrono::milliseconds shortest_span{500};

  /// Nobody has asked for so long that the next look can give nothing.
  bool is_stale(Time now) const;
  /// Each must be given a later snapshot than the one before.
  Recents look(Time now, const Health& health);

 private:
  struct Sample {
    Time time;
    Histogram latency;
  };
  using Samples = std::deque<Sample>;
  using Tracks = std::map<std::string, Samples>;

  static std::optional<Recent> advance(Samples& samples, Time now, const Histogram& latency);

  std::optional<Time> last_look_;
  Tracks models_;
  Tracks cameras_;
};

}  // namespace framewell::server
