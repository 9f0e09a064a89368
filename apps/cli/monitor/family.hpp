#pragma once

#include <csignal>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace framewell::cli {

/// A command that this process runs, and all that descend from it, orphans included.
class Family {
 public:
  struct Census {
    std::set<std::int64_t> ids;
    std::int64_t host_bytes = 0;  ///< Resident, with a page that several share counted once.
  };

  /// The command starts with `blocked` as its signal mask. Throws std::system_error.
  Family(const std::vector<std::string>& command, const sigset_t& blocked);

  Census census() const;
  void signal(int number) const;
  /// The command's exit status as a shell gives it, once it has ended.
  std::optional<int> reap() const;

 private:
  pid_t head_ = 0;
};

}  // namespace framewell::cli
