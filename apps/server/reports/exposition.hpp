#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace framewell::server {

/// Values may hold any bytes, and different ones stay different. An empty one is left out, which
/// to Prometheus is the same.
class Labels {
 public:
  Labels() = default;
  Labels(std::initializer_list<std::pair<std::string_view, std::string_view>> labels);

  Labels with(std::string_view name, std::string_view value) const;
  /// Without the braces.
  const std::string& text() const noexcept { return text_; }

 private:
  void add(std::string_view name, std::string_view value);

  std::string text_;
};

/// One metric's series. Of several with the same labels, the first counts.
class Family {
 public:
  struct Bucket {
    double bound = 0;
    std::int64_t count = 0;  ///< Of all up to the bound.
  };

  Family(std::string_view name, std::string_view type, std::string_view help);

  /// A value that is not available makes no series.
  void add(const Labels& labels, std::optional<double> value);
  void add_histogram(const Labels& labels, std::span<const Bucket> buckets, std::int64_t count,
                     double sum);

  const std::string& text() const noexcept { return text_; }

 private:
  void write(std::string_view suffix, const Labels& labels, double value);

  std::string name_;
  std::string text_;
  std::unordered_set<std::string> taken_;
};

/// Prometheus's text format, version 0.0.4. Families can be filled in any order.
class Exposition {
 public:
  static constexpr std::string_view media_type = "text/plain; version=0.0.4; charset=utf-8";

  Family& gauge(std::string_view name, std::string_view help);
  Family& counter(std::string_view name, std::string_view help);
  Family& histogram(std::string_view name, std::string_view help);

  std::string text() const;

 private:
  std::deque<Family> families_;
};

}  // namespace framewell::server
