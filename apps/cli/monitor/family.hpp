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

  struct Ending {
    int status = 0;  ///< As a shell gives it.
    int signal = 0;  ///< That killed the command, if one did.
  };

  /// The command starts with `blocked` as its signal mask. Throws std::system_error.
  Family(const std::vector<std::string>& command, const sigset_t& blocked);

  Census census() const;
  void signal(int number) const;
  /// Nothing while the command runs.
  std::optional<Ending> reap();

 private:
  pid_t head_ = 0;
  /// Children that came with the process, such as the `tee` of a shell's `2> >(tee log)`.
  std::set<std::int64_t> inherited_;
};

}  // namespace framewell::cli
