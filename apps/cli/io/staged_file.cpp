#include "cli/io/staged_file.hpp"

#include <random>

#include "cli/io/output.hpp"
#include "cli/status.hpp"

namespace framewell::cli {

StagedFile::StagedFile(const std::filesystem::path& path, const std::string& extension,
                       const std::function<void(const std::filesystem::path&)>& write)
    : place_(weakly_canonical(absolute(path))),
      draft_(place_.parent_path() /
             fmt::format(".framewell-{:08x}{}", std::random_device()(), extension)) {
  make_folder(place_.parent_path());
  std::error_code ignored;
  try {
    Output(draft_.path()).close();
    // A scan that only its owner could read must not come back readable by all.
    if (exists(place_)) permissions(draft_.path(), status(place_).permissions(), ignored);
    write(draft_.path());
  } catch (const std::exception&) {
    throw draft_.renamed(caught_error(), path);
  }
}

void StagedFile::commit() const {
  std::error_code error;
  rename(draft_.path(), place_, error);
  if (error) fail(ErrorCode::io, "cannot write {}: {}", place_.string(), error.message());
}

}  // namespace framewell::cli
