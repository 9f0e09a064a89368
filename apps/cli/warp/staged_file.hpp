#pragma once

#include <filesystem>

#include "cli/warp/picture.hpp"

namespace framewell::cli {

/// A picture written beside its place, and moved there only when whole. Until then, a file that is
/// already there stays as it was.
class StagedFile {
 public:
  StagedFile(const std::filesystem::path& path, const Picture& picture);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void commit() const;

 private:
  std::filesystem::path place_;
  std::filesystem::path draft_;
};

}  // namespace framewell::cli
