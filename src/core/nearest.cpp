#include "core/nearest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace framewell {
namespace {

constexpr std::size_t longest_compared = 64;
constexpr std::size_t most_listed = 24;

/// Without case or what joins words.
std::string folded(std::string_view word) {
  std::string letters;
  for (const unsigned char letter : word.substr(0, longest_compared)) {
    if (letter != '_' && letter != '-' && letter != ' ') {
      letters += static_cast<char>(std::tolower(letter));
    }
  }
  return letters;
}

/// Letters added, dropped, changed, or swapped with a neighbour.
std::size_t edits_between(const std::string& a, const std::string& b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old = older;
  std::vector<std::size_t> row = older;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// Up to 1 is close: a third of the letters are wrong, or one word holds the other.
double remoteness(const std::string& typed, const std::string& valid) {
  const auto& [shorter, longer] = std::minmax(
      typed, valid, [](const std::string& a, const std::string& b) { return a.size() < b.size(); });
  const double share = 3.0 * static_cast<double>(edits_between(typed, valid)) /
                       static_cast<double>(std::max<std::size_t>(longer.size(), 1));
  const bool within = shorter.size() >= 3 && longer.find(shorter) != std::string::npos;
  return within ? share / 3 : share;
}

}  // namespace

std::string advice_for(std::string_view word, const std::vector<std::string>& valid) {
  if (valid.empty()) return "there are none";
  const std::string typed = folded(word);
  std::vector<std::pair<double, std::size_t>> ranked;
  ranked.reserve(valid.size());
  for (const std::string& name : valid) {
    ranked.emplace_back(remoteness(typed, folded(name)), ranked.size());
  }
  std::sort(ranked.begin(), ranked.end());
  if (ranked[0].first <= 1) return fmt::format("did you mean '{}'?", valid[ranked[0].second]);
  std::string advice = "choose from";
  for (std::size_t i = 0; i < std::min(ranked.size(), most_listed); ++i) {
    advice += fmt::format("{} {}", i == 0 ? "" : ",", valid[ranked[i].second]);
  }
  if (ranked.size() > most_listed)
    advice += fmt::format(" and {} more", ranked.size() - most_listed);
  return advice;
}

}  // namespace framewell
