#include "cli/io/file_names.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "cli/io/text.hpp"

namespace framewell::cli {
namespace {

namespace fs = std::filesystem;

// Leaves room for a number and an extension within the usual limit of 255 bytes.
constexpr std::size_t longest_name = 200;

std::optional<std::pair<std::uint64_t, std::uint64_t>> identity(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair{status.st_dev, status.st_ino};
}

}  // namespace

std::string safe_name(std::string_view text) {
  std::string name = printable(text);
  if (name.size() > longest_name) name = valid_utf8(name.substr(0, longest_name));
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '/' || c == '\\'; }, '_');
  if (name.empty() || name[0] == '.' || name[0] == '-') name.replace(0, 1, 1, '_');
  return name;
}

void FileSet::add(const fs::path& path) {
  if (const auto found = identity(path)) identities_.insert(*found);
  std::error_code error;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code ignored;
    if (!entry->is_regular_file(ignored)) continue;
    if (const auto found = identity(entry->path())) identities_.insert(*found);
  }
}

bool FileSet::contains(const fs::path& path) const {
  const auto found = identity(path);
  return found && identities_.contains(*found);
}

std::string UniqueNames::claim(const std::string& name,
                               const std::function<bool(const std::string&)>& forbidden) {
  std::string candidate = name;
  for (int number = 2; claimed_.contains(candidate) || forbidden(candidate); ++number) {
    candidate = fmt::format("{}-{}", name, number);
  }
  claimed_.insert(candidate);
  return candidate;
}

}  // namespace framewell::cli
