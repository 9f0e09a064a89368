#pragma once

#include <functional>
#include <map>
#include <mutex>

#include <framewell/monitor.hpp>

namespace framewell::monitor {

/// What Linux knows of the processes that the driver lists. Safe from any thread.
class ProcessTable {
 public:
  using Relist = std::function<std::optional<std::vector<GpuProcess>>()>;

  explicit ProcessTable(std::string proc = "/proc");

  /// Sets `local`. In a container, older drivers give the host's ids, which may by chance be those
  /// of other processes here. So there a process must have the driver's libraries loaded, and one
  /// listed id that does not fit discredits all, unless `relist` shows that it has just ended.
  void mark_local(std::vector<GpuProcess>& processes, const Relist& relist) const;

  /// Sets the user, command and container of a local process, unless it has ended.
  void describe(GpuProcess& process) const;

 private:
  enum class Fit { uses_gpu, unknown, stranger };

  Fit fit_of(std::int64_t id) const;
  std::optional<std::string> read(std::int64_t id, const char* file, std::size_t limit) const;
  /// With the id, it tells a process from any that takes the id later.
  std::optional<std::string> start_of(std::int64_t id) const;
  std::string user_name(unsigned user) const;

  std::string proc_;
  bool contained_;
  mutable std::mutex mutex_;
  mutable std::map<std::int64_t, std::string> gpu_users_;  ///< Their starts.
  mutable std::map<unsigned, std::string> user_names_;
};

}  // namespace framewell::monitor
