#include "cli/io/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <tuple>
#include <utility>

#include "cli/status.hpp"

namespace framewell::cli {
namespace {

bool is_disk_full(int cause) { return cause == ENOSPC || cause == EDQUOT; }

std::string explain(int cause) {
  return std::generic_category().message(cause) +
         (is_disk_full(cause) ? "; free some space, or write elsewhere" : "");
}

[[noreturn]] void fail_creating(const std::filesystem::path& path, int cause) {
  fail(is_disk_full(cause) ? ErrorCode::io : ErrorCode::invalid_argument, "cannot create {}: {}",
       path.string(), explain(cause));
}

}  // namespace

Output::Output(const std::filesystem::path& path)
    : name_(path.empty() ? "standard output" : path.string()),
      descriptor_(STDOUT_FILENO),
      owned_(!path.empty()) {
  if (!owned_) return;
  descriptor_ = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_creating(path, errno);
  std::error_code ignored;
  regular_file_ = std::filesystem::is_regular_file(path, ignored);
}

Output::~Output() {
  if (owned_) ::close(descriptor_);
}

bool Output::write(std::string_view bytes) {
  discard_old_contents();
  for (std::string_view left = bytes; !left.empty();) {
    const ssize_t count = ::write(descriptor_, left.data(), left.size());
    if (count >= 0) {
      left.remove_prefix(count);
    } else if (errno == EPIPE) {
      return false;
    } else if (const int cause = errno; cause != EINTR) {
      if (regular_file_) std::ignore = ::ftruncate(descriptor_, written_);
      fail_writing(cause);
    }
  }
  written_ += std::ssize(bytes);
  return true;
}

void Output::sync() {
  if (regular_file_ && ::fdatasync(descriptor_) != 0) fail_writing(errno);
}

void Output::close() {
  discard_old_contents();
  // A network file system may report a full disk only now.
  if (std::exchange(owned_, false) && ::close(descriptor_) != 0) fail_writing(errno);
}

bool Output::is_terminal() const { return isatty(descriptor_) == 1; }

void Output::discard_old_contents() {
  if (regular_file_ && written_ == 0 && ::ftruncate(descriptor_, 0) != 0) fail_writing(errno);
}

void Output::fail_writing(int cause) const {
  fail(ErrorCode::io, "cannot write to {}: {}", name_, explain(cause));
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) fail_creating(folder, error.value());
}

}  // namespace framewell::cli
