#include "cli/run/histogram.hpp"

#include <algorithm>
#include <cmath>

namespace framewell::cli {
namespace {

constexpr double bin_ratio = 1.01;
constexpr double shortest_ms = 1e-4;
constexpr double longest_ms = 1e9;

}  // namespace

void Histogram::add(double ms) {
  const double bounded = std::fmin(std::fmax(ms, shortest_ms), longest_ms);
  ++counts_[static_cast<int>(std::ceil(std::log(bounded) / std::log(bin_ratio)))];
  ++total_;
  most_ = std::fmax(most_, ms);
}

double Histogram::percentile(double fraction) const {
  auto left = static_cast<std::int64_t>(std::ceil(fraction * static_cast<double>(total_)));
  for (const auto& [bin, count] : counts_) {
    left -= count;
    if (left <= 0) return std::min(std::pow(bin_ratio, bin), most_);
  }
  return most_;
}

}  // namespace framewell::cli
