#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace framewell::cli {

/// A file or a pipe, read from front to back.
class Input {
 public:
  /// "-" is standard input.
  explicit Input(const std::filesystem::path& path);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  const std::string& name() const { return name_; }
  /// Unset for a pipe.
  std::optional<std::int64_t> size() const { return size_; }
  std::int64_t consumed() const { return consumed_; }
  double disk_ms() const { return disk_ms_; }

  /// Fills the room, unless the end comes first.
  std::int64_t read(std::span<std::byte> room);
  /// With its line feed, unless the end or the limit comes first. The first leaves it to be read.
  std::string peek_line(std::size_t limit);
  std::string read_line(std::size_t limit);

 private:
  std::size_t fetch(void* data, std::size_t bytes);
  /// Returns false at the end.
  bool look_ahead();

  std::string name_;
  int descriptor_;
  std::optional<std::int64_t> size_;
  std::string ahead_;
  std::int64_t consumed_ = 0;
  double disk_ms_ = 0;
};

}  // namespace framewell::cli
