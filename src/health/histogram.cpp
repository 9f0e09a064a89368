#include <algorithm>
#include <cmath>

#include <framewell/health.hpp>

namespace framewell {
namespace {

/// A bin holds what lies above the top of the one before, up to this to the power of its index.
constexpr double bin_ratio = 1.01;
constexpr double shortest_ms = 1e-3;
constexpr double longest_ms = 1e9;

int bin_of(double ms) {
  const double bounded = std::fmin(std::fmax(ms, shortest_ms), longest_ms);
  return static_cast<int>(std::ceil(std::log(bounded) / std::log(bin_ratio)));
}

double top_of(int bin) { return std::pow(bin_ratio, bin); }

}  // namespace

std::int64_t& Histogram::bin(int index) {
  if (bins_.empty()) first_bin_ = index;
  if (index < first_bin_) {
    bins_.insert(bins_.begin(), first_bin_ - index, 0);
    first_bin_ = index;
  }
  if (index - first_bin_ >= std::ssize(bins_)) bins_.resize(index - first_bin_ + 1);
  return bins_[index - first_bin_];
}

void Histogram::add(double ms) {
  ms = std::fmin(std::fmax(ms, 0), longest_ms);
  ++bin(bin_of(ms));
  ++count_;
  sum_ += ms;
  most_ = std::max(most_, ms);
}

Histogram& Histogram::operator+=(const Histogram& other) {
  for (int i = 0; i < std::ssize(other.bins_); ++i) bin(other.first_bin_ + i) += other.bins_[i];
  count_ += other.count_;
  sum_ += other.sum_;
  most_ = std::max(most_, other.most_);
  return *this;
}

Histogram Histogram::since(const Histogram& earlier) const {
  Histogram later = *this;
  for (int i = 0; i < std::ssize(earlier.bins_); ++i) {
    // Then it is no older copy: the counts have begun again, as for a camera that was added anew.
    if ((later.bin(earlier.first_bin_ + i) -= earlier.bins_[i]) < 0) return *this;
  }
  later.count_ -= earlier.count_;
  if (later.count_ == 0) return {};
  later.sum_ -= earlier.sum_;
  while (later.bins_.back() == 0) later.bins_.pop_back();
  later.most_ =
      std::min(most_, top_of(later.first_bin_ + static_cast<int>(later.bins_.size()) - 1));
  return later;
}

double Histogram::percentile(double fraction) const {
  double left = std::max(1.0, std::ceil(fraction * static_cast<double>(count_)));
  for (int i = 0; i < std::ssize(bins_); ++i) {
    left -= static_cast<double>(bins_[i]);
    if (left <= 0) return std::min(top_of(first_bin_ + i), most_);
  }
  return most_;
}

std::int64_t Histogram::count_up_to(double ms) const {
  if (ms < 0) return 0;
  const int last = bin_of(ms) - first_bin_;
  std::int64_t count = 0;
  for (int i = 0; i <= last && i < std::ssize(bins_); ++i) count += bins_[i];
  return count;
}

}  // namespace framewell
