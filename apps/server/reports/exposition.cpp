#include "server/reports/exposition.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "text/escape.hpp"

namespace framewell::server {
namespace {

constexpr std::string_view replacement_character = "\xef\xbf\xbd";

/// A real U+FFFD counts too, so that in a label it only ever marks a byte.
bool is_damaged_text(std::string_view text) {
  const auto ascii = [](unsigned char byte) { return byte < 0x80; };
  return !std::ranges::all_of(text, ascii) &&
         valid_utf8(text).find(replacement_character) != std::string::npos;
}

}  // namespace

Labels::Labels(std::initializer_list<std::pair<std::string_view, std::string_view>> labels) {
  for (const auto& [name, value] : labels) add(name, value);
}

Labels Labels::with(std::string_view name, std::string_view value) const {
  Labels more = *this;
  more.add(name, value);
  return more;
}

void Labels::add(std::string_view name, std::string_view value) {
  if (value.empty()) return;
  if (!text_.empty()) text_ += ',';
  text_.append(name) += "=\"";
  const bool damaged = is_damaged_text(value);
  for (const char character : value) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte == '\n') {
      text_ += "\\n";
    } else if (byte < ' ' || byte == 0x7f || (damaged && byte >= 0x80)) {
      text_ += fmt::format("{}{:02x}", replacement_character, byte);
    } else {
      if (byte == '"' || byte == '\\') text_ += '\\';
      text_ += character;
    }
  }
  text_ += '"';
}

Family::Family(std::string_view name, std::string_view type, std::string_view help)
    : name_(name), text_(fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type)) {}

void Family::add(const Labels& labels, std::optional<double> value) {
  if (value && std::isfinite(*value) && taken_.insert(labels.text()).second) {
    write("", labels, *value);
  }
}

void Family::add_histogram(const Labels& labels, std::span<const Bucket> buckets,
                           std::int64_t count, double sum) {
  if (!taken_.insert(labels.text()).second) return;
  for (const Bucket& bucket : buckets) {
    write("_bucket", labels.with("le", fmt::format("{}", bucket.bound)), bucket.count);
  }
  write("_bucket", labels.with("le", "+Inf"), count);
  write("_sum", labels, sum);
  write("_count", labels, count);
}

void Family::write(std::string_view suffix, const Labels& labels, double value) {
  text_.append(name_).append(suffix);
  if (!labels.text().empty()) text_.append("{").append(labels.text()) += '}';
  // Clang 22 cannot link format_to with Debian's build of fmt.
  text_ += fmt::format(" {}\n", value);
}

Family& Exposition::gauge(std::string_view name, std::string_view help) {
  return families_.emplace_back(name, "gauge", help);
}

Family& Exposition::counter(std::string_view name, std::string_view help) {
  return families_.emplace_back(name, "counter", help);
}

Family& Exposition::histogram(std::string_view name, std::string_view help) {
  return families_.emplace_back(name, "histogram", help);
}

std::string Exposition::text() const {
  std::string text;
  for (const Family& family : families_) text += family.text();
  return text;
}

}  // namespace framewell::server
