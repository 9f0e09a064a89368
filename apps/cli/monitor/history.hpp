#pragma once

#include <map>

#include <framewell/monitor.hpp>

#include "cli/monitor/trend.hpp"

namespace framewell::cli {

/// What `top` remembers of the latest snapshots.
class History {
 public:
  static constexpr std::size_t samples_kept = 600;

  struct Gpu {
    /// From 0 to 1, and negative where there was no figure.
    std::vector<double> memory;
    std::vector<double> cores;
    std::vector<Sample> used;
    std::optional<double> seconds_until_full;
  };

  struct Process {
    int gpu = 0;
    GpuProcess now;
    std::vector<Sample> memory;
    double growth = 0;  ///< Bytes a second, if its memory keeps growing.
  };

  void add(double seconds, Snapshot snapshot);

  const Snapshot& now() const noexcept { return now_; }
  const Gpu& gpu(int index) const { return gpus_.at(index); }
  const std::vector<Process>& processes() const noexcept { return processes_; }

 private:
  Snapshot now_;
  std::map<int, Gpu> gpus_;
  std::vector<Process> processes_;
};

}  // namespace framewell::cli
