#include "monitor/process_table.hpp"

#include <pwd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>

namespace framewell::monitor {
namespace {

constexpr std::size_t small_file = 4096;
constexpr std::size_t largest_map = 16 << 20;
constexpr std::size_t most_remembered = 4096;

/// Linux gives the host's namespace of process ids this number everywhere.
constexpr std::string_view host_namespace = "pid:[4026531836]";

bool is_contained(const std::string& proc) {
  std::error_code ignored;
  return std::filesystem::read_symlink(proc + "/self/ns/pid", ignored).native() != host_namespace;
}

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

/// Docker, containerd, CRI-O and Podman name a control group by an id of 64 digits, and show 12.
std::optional<std::string> container_in(const std::string& groups) {
  constexpr const char* digits = "0123456789abcdef";
  std::optional<std::string> id;
  for (auto at = groups.find_first_of(digits); at != std::string::npos;) {
    const std::size_t end = std::min(groups.find_first_not_of(digits, at), groups.size());
    if (end - at == 64) id = groups.substr(at, 12);
    at = groups.find_first_of(digits, end);
  }
  constexpr std::string_view lxc = "/lxc.payload.";
  const std::size_t at = groups.find(lxc);
  if (id || at == std::string::npos) return id;
  const std::size_t name = at + lxc.size();
  return groups.substr(name, groups.find_first_of("/\n", name) - name);
}

}  // namespace

ProcessTable::ProcessTable(std::string proc)
    : proc_(std::move(proc)), contained_(is_contained(proc_)) {}

void ProcessTable::mark_local(std::vector<GpuProcess>& processes, const Relist& relist) const {
  std::vector<std::int64_t> strangers;
  for (GpuProcess& process : processes) {
    const Fit fit = contained_ ? fit_of(process.id) : Fit::uses_gpu;
    process.local = fit == Fit::uses_gpu;
    // Some drivers put 0 for a process that has no id here.
    if (fit == Fit::stranger && process.id != 0) strangers.push_back(process.id);
  }
  if (strangers.empty()) return;
  const std::vector<GpuProcess> later = relist().value_or(processes);
  if (std::ranges::any_of(later, [&](const GpuProcess& process) {
        return std::ranges::find(strangers, process.id) != strangers.end();
      })) {
    for (GpuProcess& process : processes) process.local = false;
  }
}

void ProcessTable::describe(GpuProcess& process) const {
  if (!process.local) return;
  const auto start = start_of(process.id);
  const std::string status = read(process.id, "status", small_file).value_or("");
  const std::string command = read(process.id, "cmdline", small_file).value_or("");
  const std::string groups = read(process.id, "cgroup", small_file).value_or("");
  if (!start || start != start_of(process.id)) return;

  const std::size_t line = status.find("\nUid:");
  unsigned user = 0;
  if (line != std::string::npos && std::sscanf(&status[line], " Uid: %10u", &user) == 1) {
    process.user = user_name(user);
  }
  // A program that renames itself pads the name with zeros.
  const std::size_t size = command.find_last_not_of('\0') + 1;
  if (size > 0) process.command = split_at({command.data(), size}, '\0');
  process.container = container_in(groups);
}

ProcessTable::Fit ProcessTable::fit_of(std::int64_t id) const {
  const auto start = start_of(id);
  if (!start) return Fit::stranger;
  const std::lock_guard lock(mutex_);
  const auto known = gpu_users_.find(id);
  if (known != gpu_users_.end() && known->second == *start) return Fit::uses_gpu;
  // Another user's cannot be read, and that of a process that is ending is empty.
  const std::string map = read(id, "maps", largest_map).value_or("");
  if (map.empty()) return Fit::unknown;
  for (const char* library : {"/libcuda.so", "/libnvidia-glcore.so", "/libnvidia-eglcore.so"}) {
    if (map.find(library) == std::string::npos) continue;
    if (gpu_users_.size() >= most_remembered) gpu_users_.clear();
    gpu_users_[id] = *start;
    return Fit::uses_gpu;
  }
  return Fit::stranger;
}

std::optional<std::string> ProcessTable::read(std::int64_t id, const char* file,
                                              std::size_t limit) const {
  const std::string path = proc_ + '/' + std::to_string(id) + '/' + file;
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(path.c_str(), "re"));
  if (!stream) return std::nullopt;
  std::string text;
  std::array<char, small_file> block{};
  while (text.size() < limit) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), stream.get());
    text.append(block.data(), size);
    if (size < block.size()) break;
  }
  return text;
}

std::optional<std::string> ProcessTable::start_of(std::int64_t id) const {
  const std::string line = read(id, "stat", small_file).value_or("");
  // The fields follow the name, which may hold brackets and blanks itself.
  const auto fields = split_at(std::string_view{line}.substr(line.rfind(')') + 1), ' ');
  constexpr std::size_t start_time = 20;
  return fields.size() > start_time ? std::optional(fields[start_time]) : std::nullopt;
}

/// Remembered, since the answer may come over the network.
std::string ProcessTable::user_name(unsigned user) const {
  const std::lock_guard lock(mutex_);
  std::string& name = user_names_[user];
  if (name.empty()) {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, small_file> room{};
    getpwuid_r(user, &entry, room.data(), room.size(), &found);
    name = found != nullptr ? found->pw_name : std::to_string(user);
  }
  return name;
}

}  // namespace framewell::monitor
