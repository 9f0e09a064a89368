#pragma once

#include <filesystem>

#include "cli/warp/draft.hpp"
#include "cli/warp/picture.hpp"

namespace framewell::cli {

/// A picture written beside its place, and moved there only when whole. Until then, a file that is
/// already there stays as it was.
class StagedFile {
 public:
  StagedFile(const std::filesystem::path& path, const Picture& picture);

  void commit() const;

 private:
  std::filesystem::path place_;
  Draft draft_;
};

}  // namespace framewell::cli
