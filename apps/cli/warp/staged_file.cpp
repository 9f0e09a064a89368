#include "cli/warp/staged_file.hpp"

#include <random>

#include "cli/io/output.hpp"
#include "cli/status.hpp"
#include "cli/warp/picture_file.hpp"

namespace framewell::cli {

StagedFile::StagedFile(const std::filesystem::path& path, const Picture& picture)
    : place_(weakly_canonical(absolute(path))),
      draft_(place_.parent_path() /
             fmt::format(".framewell-{:08x}{}", std::random_device()(), extension_of(path))) {
  make_folder(place_.parent_path());
  std::error_code ignored;
  try {
    Output(draft_.path()).close();
    // A scan that only its owner could read must not come back readable by all.
    if (exists(place_)) permissions(draft_.path(), status(place_).permissions(), ignored);
    write_picture(draft_.path(), picture);
  } catch (const std::exception&) {
    const Error error = caught_error();
    std::string text = error.what();
    if (const auto at = text.find(draft_.path()); at != std::string::npos) {
      text.replace(at, draft_.path().native().size(), path);
    }
    throw Error(error.code(), text);
  }
}

void StagedFile::commit() const {
  std::error_code error;
  rename(draft_.path(), place_, error);
  if (error) fail(ErrorCode::io, "cannot write {}: {}", place_.string(), error.message());
}

}  // namespace framewell::cli
