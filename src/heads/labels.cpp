#include "heads/labels.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "core/fail.hpp"
#include "core/os.hpp"

namespace framewell::heads {
namespace {

constexpr std::int64_t max_file_bytes = 16 << 20;

/// Enough to tell it from UTF-16, a Windows code page or a binary file.
bool looks_like_utf8(std::string_view text) {
  int owed = 0;
  for (const char letter : text) {
    const int ones = std::countl_one(static_cast<unsigned char>(letter));
    if (letter == '\0' || ones > 4 || (ones == 1) != (owed > 0)) return false;
    owed = ones == 1 ? owed - 1 : std::max(ones - 1, 0);
  }
  return owed == 0;
}

bool is_at_most_one_character(std::string_view entry) {
  const auto starts_one = [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80;
  };
  return std::ranges::count_if(entry, starts_one) <= 1;
}

/// An empty line, or a word such as "blank" above single characters, can be no character itself.
bool starts_with_the_blank(std::span<const std::string> entries) {
  return entries[0].empty() || (!is_at_most_one_character(entries[0]) &&
                                std::ranges::all_of(entries.subspan(1), is_at_most_one_character));
}

/// Space after a single character is an editor's. Among longer tokens it may be part of one.
std::vector<std::string> without_padding(const std::vector<std::string>& entries) {
  std::vector<std::string> bare = entries;
  for (std::string& entry : bare) {
    if (!entry.empty()) entry.erase(std::max<std::size_t>(entry.find_last_not_of(" \t") + 1, 1));
  }
  const bool characters = std::all_of(bare.begin() + 1, bare.end(), is_at_most_one_character);
  return characters ? bare : entries;
}

}  // namespace

std::string read_text(const std::filesystem::path& path, std::string_view kind,
                      std::int64_t limit) {
  std::string bytes = os::read_file(path, limit, ErrorCode::invalid_argument);
  if (!looks_like_utf8(bytes)) {
    fail(ErrorCode::invalid_argument, "the {} file {} is not UTF-8 text; save it as that", kind,
         path.string());
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

std::string read_labels_text(const std::filesystem::path& path) {
  return read_text(path, "labels", max_file_bytes);
}

std::vector<std::string> split_dictionary(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  std::vector<std::string> entries;
  while (!text.empty()) {
    text.remove_prefix(entries.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return entries;
}

std::optional<std::vector<std::string>> complete_dictionary(std::vector<std::string> entries,
                                                            int classes) {
  const std::int64_t missing = classes - std::ssize(entries);
  if (entries.empty() || missing < 0 || missing > 2) return std::nullopt;
  entries = without_padding(entries);
  const bool has_blank = missing == 0 || (missing == 1 && starts_with_the_blank(entries));
  const auto empty = std::ranges::find(entries, "");
  if (missing == 1 && !has_blank && empty != entries.end()) {
    fail(ErrorCode::invalid_argument,
         "line {} of the dictionary is empty, and would move all the characters after it; remove "
         "it, or if it is a class, add a first line for the blank",
         empty - entries.begin() + 1);
  }
  if (!has_blank) entries.emplace(entries.begin());
  if (std::ssize(entries) < classes) entries.emplace_back(" ");
  return entries;
}

std::vector<std::string> read_labels(const std::filesystem::path& path) {
  const std::string text = read_labels_text(path);
  std::string_view rest = text;
  std::vector<std::string> labels;
  while (true) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    if (rest.empty()) break;
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    labels.emplace_back(line.substr(0, line.find_last_not_of(" \t") + 1));
    rest.remove_prefix(line.size());
  }
  if (labels.empty()) {
    fail(ErrorCode::invalid_argument, "the labels file {} is empty; write one class name a line",
         path.string());
  }
  return labels;
}

}  // namespace framewell::heads
