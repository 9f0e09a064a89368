#pragma once

#include <optional>
#include <span>
#include <vector>

#include <framewell/limits.hpp>
#include <framewell/pipeline.hpp>

#include "pipeline/track/motion.hpp"

namespace framewell::track {

/// Of a weak detection that continues no track.
inline constexpr std::int64_t no_track = 0;

/// Follows one source's detections, after ByteTrack (Zhang et al., 2022): a detection too weak to
/// start a track may still continue one.
class Tracker {
 public:
  /// Past this, those that have been hidden longest are forgotten early.
  static constexpr int most_tracks = 2 * limits::detections;

  struct Update {
    std::vector<std::int64_t> ids;  ///< For each detection. They count from 1.
    std::vector<std::int64_t> forgotten;
  };

  /// A detection is weak unless its score is above `confidence`. `interval` is the seconds
  /// expected between the first two frames.
  Tracker(const TrackOptions& options, float confidence, double interval = 0)
      : options_(options), confidence_(confidence), interval_(interval) {}

  /// For each frame in order. `time` is in seconds.
  Update update(std::span<const Detection> detections, double time);
  /// For when the classes change their meaning: the next update forgets every track.
  void restart() { restart_ = true; }

 private:
  struct Track {
    std::int64_t id = 0;
    int class_id = 0;
    Motion motion;
    double hidden_for = 0;   ///< Seconds.
    bool confirmed = false;  ///< It has been seen twice.
    bool visible = true;     ///< In the frame before.
    bool matched = true;
  };

  struct Round {
    bool confirmed = false;
    bool weak = false;
  };

  void match(Round round, std::span<const Detection> detections, std::span<std::int64_t> ids);

  TrackOptions options_;
  float confidence_;
  double interval_;  ///< Between the last two frames.
  std::vector<Track> tracks_;
  std::int64_t last_id_ = 0;
  std::optional<double> time_;
  bool restart_ = false;
};

}  // namespace framewell::track
