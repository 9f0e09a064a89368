#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace framewell::os {

/// A file or a pipe, unbuffered. Once it is open, a failure throws ErrorCode::io.
class File {
 public:
  enum class Mode { read, write };

  /// To write, it is made or emptied. To read, a failure is ErrorCode::unreadable_source.
  File(const std::filesystem::path& path, Mode mode);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  const std::string& name() const noexcept { return name_; }
  /// When it was opened.
  std::int64_t size() const noexcept { return size_; }

  /// What is there to be had, or 0 at the end.
  std::size_t read_some(std::span<std::byte> bytes);
  void read_at(std::int64_t offset, std::span<std::byte> bytes) const;
  void write(std::span<const std::byte> bytes);
  /// Waits for the disk, which may only now say that it is full, and closes.
  void finish();

 private:
  [[noreturn]] void fail_to(const char* verb) const;

  std::string name_;
  int descriptor_;
  std::int64_t size_ = 0;
};

}  // namespace framewell::os
