#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace framewell::cli {

/// The text as one visible file name of modest length, which cannot lead out of its folder.
std::string safe_name(std::string_view text);

/// Knows files by what they are, so that links and other spellings of a path are found too.
class FileSet {
 public:
  /// A folder comes with the files directly in it. What does not exist is left out.
  void add(const std::filesystem::path& path);
  bool contains(const std::filesystem::path& path) const;

 private:
  std::set<std::pair<std::uint64_t, std::uint64_t>> identities_;
};

/// Hands out each name once.
class UniqueNames {
 public:
  /// The first of NAME, NAME-2, NAME-3... that is new and not `forbidden`.
  std::string claim(const std::string& name,
                    const std::function<bool(const std::string&)>& forbidden);

 private:
  std::set<std::string> claimed_;
};

}  // namespace framewell::cli
