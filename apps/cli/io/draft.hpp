#pragma once

#include <cstddef>
#include <filesystem>

#include <framewell/error.hpp>

namespace framewell::cli {

/// A name whose file is removed when this goes, or when a signal ends the process. For one thread.
class Draft {
 public:
  explicit Draft(std::filesystem::path path);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const std::filesystem::path& path() const { return path_; }
  /// With this name in place of the draft's.
  Error renamed(const Error& error, const std::string& name) const;

 private:
  std::filesystem::path path_;
  std::size_t slot_ = 0;
};

}  // namespace framewell::cli
