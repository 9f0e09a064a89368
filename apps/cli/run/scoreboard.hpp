#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cli/io/console.hpp"
#include "cli/run/tally.hpp"

namespace framewell::cli {

/// Where the sources' threads report, and learn that the run is over. Safe from any thread.
class Scoreboard {
 public:
  Scoreboard(const std::vector<std::string>& sources, Console& console);

  void expect_frames(std::size_t source, std::int64_t frames);
  void count_frame(std::size_t source, const Timing& timing);
  /// The run goes on after these two, unless every later frame would fail too.
  void reading_failed(std::size_t source, const Error& error);
  void inference_failed(std::size_t source, const Error& error);
  void source_ended(std::size_t source);

  /// Ends the run with no further output. Only the first cause counts; a closed pipe has none.
  void abandon(const std::optional<Error>& cause);
  bool abandoned() const noexcept { return abandoned_; }
  std::optional<Error> cause() const;

  int running_sources() const noexcept { return running_; }
  /// Returns whether all sources have ended.
  bool wait_for_end(std::chrono::milliseconds longest);
  Tally tally() const;

 private:
  void report(std::size_t source, const Error& error, bool in_inference);

  Console& console_;
  mutable std::mutex mutex_;
  std::condition_variable ended_;
  Tally tally_;
  std::optional<Error> cause_;
  std::atomic<bool> abandoned_ = false;
  std::atomic<int> running_;
};

}  // namespace framewell::cli
