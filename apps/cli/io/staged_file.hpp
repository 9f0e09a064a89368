#pragma once

#include <filesystem>
#include <functional>

#include "cli/io/draft.hpp"

namespace framewell::cli {

/// A file written beside its place, and moved there only when whole. Until then, a file that is
/// already there stays as it was.
class StagedFile {
 public:
  /// `write` is given the name to write under, which ends in `extension`.
  StagedFile(const std::filesystem::path& path, const std::string& extension,
             const std::function<void(const std::filesystem::path&)>& write);

  void commit() const;

 private:
  std::filesystem::path place_;
  Draft draft_;
};

}  // namespace framewell::cli
