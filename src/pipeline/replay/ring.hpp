#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>

#include <framewell/replay.hpp>

namespace framewell::replay {

inline double in_seconds(std::chrono::milliseconds time) {
  return std::chrono::duration<double>(time).count();
}

/// Sums of frames' times are not exact.
inline constexpr double time_slack = 1e-6;

struct Stamp {
  std::int64_t number = -1;  ///< Counts the frames that came, missed ones too.
  double at = 0;             ///< In seconds that only go forward.
  double time = 0;           ///< The frame's own.
};

struct Record : Stamp {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
  bool key = false;
};

/// Where records lie in a fixed run of bytes. They leave in whole groups, so the oldest is always a
/// key frame. A group that reaches the number `keep_from` stays.
class Ring {
 public:
  explicit Ring(const ReplayOptions& options) : options_(options) {}

  /// Makes room for `room` bytes, and says where the frame goes and whether it is a key frame.
  std::optional<Record> place(const Stamp& stamp, std::int64_t room, bool predictable,
                              std::int64_t keep_from);
  /// What place() last gave, with its size.
  void push(const Record& record);
  void forget_old(std::int64_t keep_from);

  const std::deque<Record>& records() const { return records_; }
  /// The first from this number on, or null.
  const Record* from(std::int64_t number) const;
  /// The key frame that the first record from this time on needs, or null.
  const Record* key_for(double at) const;
  std::int64_t bytes() const { return bytes_; }
  std::int64_t last_forgotten() const { return last_forgotten_; }

 private:
  std::optional<std::int64_t> gap_for(std::int64_t room) const;
  bool needs_key(double at) const;
  const Record& end_of_first_group() const;
  void forget_first_group();

  ReplayOptions options_;
  std::deque<Record> records_;
  std::int64_t bytes_ = 0;
  std::int64_t last_forgotten_ = -1;
  struct {
    int frames = 0;
    std::int64_t bytes = 0;
    double at = 0;
  } last_group_;
};

}  // namespace framewell::replay
