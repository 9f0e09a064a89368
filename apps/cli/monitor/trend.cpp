#include "cli/monitor/trend.hpp"

#include <algorithm>
#include <array>

namespace framewell::cli {
namespace {

constexpr std::size_t parts = 5;
constexpr std::size_t fewest_samples = 2 * parts * 2;
constexpr std::size_t most_stretches = 2048;

Sample lesser(const Sample& a, const Sample& b) { return b.bytes < a.bytes ? b : a; }
Sample greater(const Sample& a, const Sample& b) { return b.bytes > a.bytes ? b : a; }

}  // namespace

std::string_view to_string(Course course) {
  constexpr std::array<std::string_view, 5> names{"too_short", "plateau", "growing", "unsettled",
                                                  "falling"};
  return names.at(static_cast<std::size_t>(course));
}

Trend trend_of(std::span<const Sample> samples) {
  if (samples.size() < fewest_samples) return {};
  const std::size_t length = samples.size() / 2 / parts;
  std::array<Sample, parts> floors;
  // A floor is only as sure as the next lowest sample is near to it.
  double doubt = 0;
  for (std::size_t part = 0; part < parts; ++part) {
    const auto within = samples.last(length * (parts - part)).first(length);
    std::vector<Sample> lowest(within.begin(), within.end());
    std::ranges::nth_element(lowest, lowest.begin() + 1, {}, &Sample::bytes);
    floors[part] = {within.front().seconds, lowest[0].bytes};
    doubt += (lowest[1].bytes - lowest[0].bytes) / parts;
  }
  const double level = floors.back().bytes;
  const double rise = level - floors.front().bytes;
  // The GPU's memory comes in pages of 2 MiB.
  const double noise = std::max({2.0 * (1 << 20), level / 500, 3 * doubt});
  Trend trend{Course::plateau, level, rise / (floors.back().seconds - floors.front().seconds)};
  if (rise < -noise) trend.course = Course::falling;
  if (rise <= noise) return trend;

  int rises = 0;
  int falls = 0;
  for (std::size_t part = 1; part < parts; ++part) {
    const double step = floors[part].bytes - floors[part - 1].bytes;
    rises += step > rise / 20 ? 1 : 0;
    falls += step < -rise / 10 ? 1 : 0;
  }
  // A cache that is filling up rises too, but ever more slowly.
  const bool undiminished = level - floors[parts / 2].bytes >= rise / 3;
  trend.course = rises >= 3 && falls == 0 && undiminished ? Course::growing : Course::unsettled;
  return trend;
}

void Series::add(double seconds, double bytes) {
  const Sample sample{seconds, bytes};
  if (added_++ % stretch_ != 0) {
    lows_.back() = lesser(lows_.back(), sample);
    highs_.back() = greater(highs_.back(), sample);
    return;
  }
  if (lows_.size() == most_stretches) {
    for (std::size_t i = 0; i < most_stretches / 2; ++i) {
      lows_[i] = lesser(lows_[2 * i], lows_[2 * i + 1]);
      highs_[i] = greater(highs_[2 * i], highs_[2 * i + 1]);
    }
    lows_.resize(most_stretches / 2);
    highs_.resize(most_stretches / 2);
    stretch_ *= 2;
  }
  lows_.push_back(sample);
  highs_.push_back(sample);
}

Sample Series::peak() const { return std::ranges::max(highs_, {}, &Sample::bytes); }

Trend Series::trend() const {
  if (empty()) return {};
  // The run counts until the last time that it was at the top of its final fifth.
  std::size_t top = lows_.size() * 4 / 5;
  for (std::size_t at = top; at < lows_.size(); ++at) {
    if (lows_[at].bytes >= lows_[top].bytes) top = at;
  }
  return trend_of(std::span(lows_).first(top + 1));
}

}  // namespace framewell::cli
