#include "core/os_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "core/fail.hpp"

namespace framewell::os {
namespace {

std::string last_failure() {
  const int cause = errno;
  return std::generic_category().message(cause) +
         (cause == ENOSPC || cause == EDQUOT ? "; free some space, or write elsewhere" : "");
}

}  // namespace

File::File(const std::filesystem::path& path, Mode mode) : name_(path.string()) {
  const bool reading = mode == Mode::read;
  if (name_.find('\0') != std::string::npos) {
    fail(ErrorCode::invalid_argument, "a file's name holds a null character");
  }
  // Opening these anew would fail for a socket, and empty a file that the shell appends to.
  if (name_ == (reading ? "/dev/stdin" : "/dev/stdout")) {
    descriptor_ = ::fcntl(reading ? STDIN_FILENO : STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else {
    const int flags = reading ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
    descriptor_ = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) {
    fail(reading ? ErrorCode::unreadable_source : ErrorCode::io, "cannot {} {}: {}",
         reading ? "read" : "create", name_, last_failure());
  }
  struct stat status {};
  if (::fstat(descriptor_, &status) == 0) size_ = status.st_size;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::size_t File::read_some(std::span<std::byte> bytes) {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, bytes.data(), bytes.size()));
  if (count < 0) fail_to("read");
  return count;
}

void File::read_at(std::int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::pread(descriptor_, bytes.data(), bytes.size(), offset));
    if (count < 0) fail_to("read");
    if (count == 0) fail(ErrorCode::io, "cannot read {}: it shrank while it was open", name_);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void File::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0) fail_to("write to");
    bytes = bytes.subspan(count);
  }
}

void File::finish() {
  // A pipe has no disk to wait for.
  if (::fdatasync(descriptor_) != 0 && errno != EINVAL) fail_to("write to");
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_to("write to");
}

void File::fail_to(const char* verb) const {
  fail(ErrorCode::io, "cannot {} {}: {}", verb, name_, last_failure());
}

}  // namespace framewell::os
