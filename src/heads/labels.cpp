#include "heads/labels.hpp"

#include <algorithm>
#include <bit>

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

}  // namespace

std::vector<std::string> read_labels(const std::filesystem::path& path) {
  const std::string bytes = os::read_file(path, max_file_bytes, ErrorCode::invalid_argument);
  if (!looks_like_utf8(bytes)) {
    fail(ErrorCode::invalid_argument, "the labels file {} is not UTF-8 text; save it as that",
         path.string());
  }
  std::string_view rest = bytes;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);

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
