#pragma once

#include <filesystem>
#include <functional>

namespace framewell::cli {

/// Where a command's result goes: a file, which is replaced at once or not at all, or else a pipe.
class Destination {
 public:
  /// Refuses the input's own file, a folder and a terminal. "-" is standard input or output.
  Destination(std::filesystem::path path, const std::filesystem::path& input);

  std::string name() const { return standard_ ? "standard output" : path_.string(); }
  bool is_standard_output() const { return standard_; }
  bool is_file() const { return file_; }
  bool would_replace() const { return file_ && exists(path_); }

  /// `write` is given the path to write, which for standard output is empty.
  void produce(const std::function<void(const std::filesystem::path&)>& write) const;

 private:
  std::filesystem::path path_;
  bool standard_;
  bool file_;
};

}  // namespace framewell::cli
