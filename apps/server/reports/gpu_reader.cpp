#include "server/reports/gpu_reader.hpp"

#include <memory>

#include <framewell/video.hpp>

namespace framewell::server {
namespace {

constexpr std::size_t longest_program_name = 64;

/// A program that renames itself may put all its arguments into the first.
std::string program_name(const std::string& first_argument) {
  const std::string safe = without_passwords(first_argument);
  const std::string path = safe.substr(0, safe.find_first_of(" \t\n"));
  return path.substr(path.rfind('/') + 1, longest_program_name);
}

/// Arguments hold tokens and passwords in more forms than can be recognised.
void drop_arguments(Snapshot& snapshot) {
  for (GpuStatus& gpu : snapshot.gpus) {
    if (!gpu.processes) continue;
    for (GpuProcess& process : *gpu.processes) {
      if (process.command) process.command = std::vector{program_name(process.command->at(0))};
    }
  }
}

}  // namespace

std::function<GpuSample()> make_gpu_reader() {
  return [monitor = std::make_shared<std::optional<Monitor>>()] {
    if (!*monitor) monitor->emplace();
    const auto start = std::chrono::steady_clock::now();
    Snapshot snapshot = (*monitor)->snapshot();
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    drop_arguments(snapshot);
    return GpuSample{std::move(snapshot), taken.count()};
  };
}

}  // namespace framewell::server
