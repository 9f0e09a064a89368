#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "server/reports/metrics.hpp"

namespace framewell::server {
namespace {

/// The fields of /proc/self/stat, by their numbers in proc(5).
class OwnStat {
 public:
  OwnStat() {
    std::string text;
    std::getline(std::ifstream("/proc/self/stat"), text, '\0');
    // The program's name may hold anything, so count from its end, past the state.
    std::istringstream rest(text.substr(text.rfind(')') + 1));
    char state = 0;
    rest >> state;
    for (double number = 0; rest >> number;) numbers_.push_back(number);
  }

  std::optional<double> field(std::size_t number, double unit = 1) const {
    if (number - first_number >= numbers_.size()) return std::nullopt;
    return numbers_[number - first_number] * unit;
  }

 private:
  static constexpr std::size_t first_number = 4;

  std::vector<double> numbers_;
};

std::optional<double> start_time(const OwnStat& stat) {
  const auto after_boot = stat.field(22, 1.0 / static_cast<double>(sysconf(_SC_CLK_TCK)));
  timespec uptime{};
  if (!after_boot || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0) return std::nullopt;
  const std::chrono::duration<double> boot = std::chrono::system_clock::now().time_since_epoch() -
                                             std::chrono::seconds(uptime.tv_sec) -
                                             std::chrono::nanoseconds(uptime.tv_nsec);
  return boot.count() + *after_boot;
}

std::optional<double> cpu_seconds() {
  timespec used{};
  if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) != 0) return std::nullopt;
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

std::optional<double> open_files() {
  std::error_code error;
  double files = -1;  // The listing is one of them.
  for (std::filesystem::directory_iterator file("/proc/self/fd", error), end; file != end;
       file.increment(error)) {
    ++files;
  }
  return error ? std::nullopt : std::optional(files);
}

std::optional<double> most_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

}  // namespace

void write_own_process(Exposition& out) {
  const OwnStat stat;
  // Once, or it would jitter, and changes() would see restarts.
  static const std::optional<double> start = start_time(stat);
  out.gauge("process_start_time_seconds", "When the server started, in Unix time.").add({}, start);
  out.counter("process_cpu_seconds_total", "User and system CPU time.").add({}, cpu_seconds());
  out.gauge("process_resident_memory_bytes", "Host memory that is resident.")
      .add({}, stat.field(24, static_cast<double>(sysconf(_SC_PAGESIZE))));
  out.gauge("process_virtual_memory_bytes", "Address space in use.").add({}, stat.field(23));
  out.gauge("process_threads", "The server's threads.").add({}, stat.field(20));
  out.gauge("process_open_fds", "Open file descriptors.").add({}, open_files());
  out.gauge("process_max_fds", "The most that may be open.").add({}, most_files());
}

}  // namespace framewell::server
