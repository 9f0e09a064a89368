#include "cli/pack/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "cli/status.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {

Input::Input(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      descriptor_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status {};
  if (descriptor_ < 0 || ::fstat(descriptor_, &status) != 0 || S_ISDIR(status.st_mode)) {
    const int cause = descriptor_ < 0 ? errno : EISDIR;
    ::close(descriptor_);
    fail(ErrorCode::unreadable_source, "cannot read {}: {}", name_,
         std::generic_category().message(cause));
  }
  if (S_ISREG(status.st_mode)) size_ = status.st_size - ::lseek(descriptor_, 0, SEEK_CUR);
}

Input::~Input() { ::close(descriptor_); }

std::int64_t Input::read(std::span<std::byte> room) {
  std::size_t filled = ahead_.copy(reinterpret_cast<char*>(room.data()), room.size());
  ahead_.erase(0, filled);
  for (std::size_t count = 1; filled < room.size() && count > 0; filled += count) {
    count = fetch(room.data() + filled, room.size() - filled);
  }
  consumed_ += filled;
  return filled;
}

std::string Input::peek_line(std::size_t limit) {
  while (ahead_.find('\n') == std::string::npos && ahead_.size() < limit && look_ahead()) continue;
  return ahead_.substr(0, std::min(ahead_.find('\n'), limit - 1) + 1);
}

std::string Input::read_line(std::size_t limit) {
  std::string line = peek_line(limit);
  ahead_.erase(0, line.size());
  consumed_ += line.size();
  return line;
}

bool Input::look_ahead() {
  std::array<char, 256> piece{};
  const std::size_t count = fetch(piece.data(), piece.size());
  ahead_.append(piece.data(), count);
  return count > 0;
}

std::size_t Input::fetch(void* data, std::size_t bytes) {
  const Stopwatch watch;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, data, bytes));
  if (count < 0) {
    fail(ErrorCode::io, "cannot read {}: {}", name_, std::generic_category().message(errno));
  }
  disk_ms_ += watch.milliseconds();
  return count;
}

}  // namespace framewell::cli
