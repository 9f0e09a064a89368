#include "cli/pack/destination.hpp"

#include "cli/io/file_names.hpp"
#include "cli/io/output.hpp"
#include "cli/io/staged_file.hpp"
#include "cli/status.hpp"

namespace framewell::cli {

Destination::Destination(std::filesystem::path path, const std::filesystem::path& input)
    : path_(std::move(path)), standard_(path_ == "-" || path_ == "/dev/stdout") {
  const std::filesystem::path actual = standard_ ? "/dev/stdout" : path_;
  std::error_code error;
  const std::filesystem::file_status found = status(actual, error);
  if (found.type() == std::filesystem::file_type::none) {
    refuse("cannot create {}: {}", name(), error.message());
  }
  file_ = !standard_ && !is_other(found);
  if (is_directory(found) || !actual.has_filename()) {
    refuse("{} is a folder; name the file to write", name());
  }
  FileSet inputs;
  inputs.add(input == "-" ? "/dev/stdin" : input);
  if (is_regular_file(found) && inputs.contains(actual)) {
    refuse("{} is the input, and would be lost; name another file to write", name());
  }
  if (standard_ && Output().is_terminal()) {
    refuse("standard output is a terminal; name a file to write, or a pipe");
  }
}

void Destination::produce(const std::function<void(const std::filesystem::path&)>& write) const {
  if (file_) return StagedFile(path_, ".part", write).commit();
  write(standard_ ? "" : path_);
}

}  // namespace framewell::cli
