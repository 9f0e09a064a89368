#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace framewell::cli {

/// Standard output or a file, unbuffered. For one thread at a time.
class Output {
 public:
  /// An empty path means standard output. A file keeps its contents until write() or close().
  explicit Output(const std::filesystem::path& path = {});
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// Returns false if the reader has closed the pipe. Throws ErrorCode::io for any other failure,
  /// and then a file ends where it did before the call.
  bool write(std::string_view bytes);
  /// Waits until what was written is on the disk.
  void sync();
  void close();

  bool is_terminal() const;

 private:
  void discard_old_contents();
  [[noreturn]] void fail_writing(int cause) const;

  std::string name_;
  int descriptor_;
  bool owned_;
  bool regular_file_ = false;
  std::int64_t written_ = 0;
};

/// Makes a folder for results, with its parents.
void make_folder(const std::filesystem::path& folder);

}  // namespace framewell::cli
