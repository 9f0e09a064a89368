#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cli/io/console.hpp"
#include "cli/run/plan.hpp"
#include "cli/run/tally.hpp"

namespace framewell::cli {

/// Where a run's frames and failures are counted, and its end is decided. Safe from any thread.
class Scoreboard {
 public:
  Scoreboard(const Plan& plan, Console& console);

  void source_opened(std::size_t source, const SourceInfo& info);
  void count_frame(std::size_t source, const FrameResult& frame);
  /// The run goes on after these two, unless every later frame would fail too.
  void reading_failed(std::size_t source, const Error& error);
  void inference_failed(std::size_t source, const Error& error);
  void clip_ended(const Clip& clip);
  void source_ended(std::size_t source);

  /// Ends the run with no further output. Only the first cause counts; a closed pipe has none.
  void abandon(const std::optional<Error>& cause);
  bool abandoned() const noexcept { return abandoned_; }
  std::optional<Error> cause() const;

  bool has_cameras() const noexcept { return has_cameras_; }
  Tally tally() const;

 private:
  struct Trouble {
    bool reconnects = false;
    bool lasting = false;  ///< A later frame does not make it good.
    std::string said;
  };

  void report(std::size_t source, const Error& error, bool in_inference);

  const Plan& plan_;
  Console& console_;
  mutable std::mutex mutex_;
  Tally tally_;
  std::vector<Trouble> troubles_;
  std::optional<Error> cause_;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> has_cameras_ = false;
};

}  // namespace framewell::cli
