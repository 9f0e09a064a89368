#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace framewell::cli {

struct Sample {
  double seconds = 0;
  double bytes = 0;
};

enum class Course { too_short, plateau, growing, unsettled, falling };

std::string_view to_string(Course course);

struct Trend {
  Course course = Course::too_short;
  double bytes = 0;  ///< The level at the end.
  double bytes_per_second = 0;
};

/// Judges the later half, since a program takes its memory at first. It follows the floor under the
/// samples, so that neither spikes nor memory that is collected now and then pass for growth.
Trend trend_of(std::span<const Sample> samples);

/// A run of any length in bounded memory: as it fills, neighbouring samples are merged.
class Series {
 public:
  void add(double seconds, double bytes);

  /// The least and the most of each stretch.
  const std::vector<Sample>& lows() const noexcept { return lows_; }
  const std::vector<Sample>& highs() const noexcept { return highs_; }
  bool empty() const noexcept { return lows_.empty(); }
  Sample peak() const;
  /// Leaves out what a program frees as it ends.
  Trend trend() const;

 private:
  std::vector<Sample> lows_;
  std::vector<Sample> highs_;
  std::size_t stretch_ = 1;
  std::size_t added_ = 0;
};

}  // namespace framewell::cli
