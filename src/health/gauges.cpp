#include "health/gauges.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "monitor/gpu_probe.hpp"

namespace framewell::health {
namespace {

void add_process_status(std::vector<Holding>& holdings) {
  std::map<std::string, double> fields;
  std::ifstream file("/proc/self/status");
  for (std::string name, value; std::getline(file, name, ':') && std::getline(file, value);) {
    fields[name] = std::strtod(value.c_str(), nullptr);
  }
  if (fields.empty()) return;
  // A leak's pages are the first to be swapped out, and a library's come and go as it is used.
  const double kibibytes = fields["VmRSS"] - fields["RssFile"] + fields["VmSwap"];
  holdings.push_back({.resource = Resource::host_memory, .amount = 1024 * kibibytes});
  holdings.push_back({.resource = Resource::threads, .amount = fields["Threads"]});
}

void add_open_files(std::vector<Holding>& holdings) {
  std::error_code error;
  double files = -1;  // The listing is one of them.
  for (std::filesystem::directory_iterator file("/proc/self/fd", error), end; file != end;
       file.increment(error)) {
    ++files;
  }
  if (!error) holdings.push_back({.resource = Resource::open_files, .amount = files});
}

class SystemGauges final : public Gauges {
 public:
  std::vector<Holding> holdings(const std::vector<DeviceHealth>& devices) override {
    std::vector<Holding> holdings;
    add_process_status(holdings);
    add_open_files(holdings);
    for (const DeviceHealth& device : devices) {
      const monitor::GpuProbe* probe = probe_of(device);
      // It is 0 where the driver knows this process by another id.
      if (const std::int64_t bytes = probe != nullptr ? probe->own_bytes().value_or(0) : 0) {
        holdings.push_back({Resource::gpu_memory, device.gpu, static_cast<double>(bytes)});
      }
    }
    return holdings;
  }

  std::optional<GpuStatus> status(const DeviceHealth& device) override {
    const monitor::GpuProbe* probe = probe_of(device);
    return probe != nullptr ? std::optional(probe->status()) : std::nullopt;
  }

 private:
  const monitor::GpuProbe* probe_of(const DeviceHealth& device) {
    if (device.uuid.empty()) return nullptr;
    const auto [place, first] = probes_.try_emplace(device.uuid);
    try {
      if (first) place->second = std::make_unique<monitor::GpuProbe>(device.uuid);
    } catch (const Error&) {
      // The runtime said why when it opened the GPU.
    }
    return place->second.get();
  }

  std::map<std::string, std::unique_ptr<monitor::GpuProbe>> probes_;
};

}  // namespace

std::unique_ptr<Gauges> make_system_gauges() { return std::make_unique<SystemGauges>(); }

}  // namespace framewell::health
