#include "health/gpu_evidence.hpp"

#include <fmt/core.h>

namespace framewell::health {
namespace {

void add_status(HealthEvent& event, const GpuStatus& status) {
  const auto add = [&](const char* name, std::optional<double> figure) {
    if (figure) event.evidence[name] = *figure;
  };
  add("celsius", status.celsius);
  add("core_megahertz", status.core_megahertz);
  add("memory_megahertz", status.memory_megahertz);
  add("watts", status.watts);
  add("watts_limit", status.watts_limit);
  add("cores_percent", status.use.cores);
  event.slowdowns = status.slowdowns.value_or(std::vector<Slowdown>());

  if (status.core_megahertz) event.message += fmt::format(", {} MHz", *status.core_megahertz);
  if (status.celsius) event.message += fmt::format(", {} C", *status.celsius);
  const char* before = ", held down by ";
  for (const Slowdown reason : event.slowdowns) {
    event.message += fmt::format("{}{}", before, to_string(reason));
    before = " and ";
  }
}

}  // namespace

void look_at_device(const DeviceHealth& device, Gauges& gauges, Findings& findings) {
  if (!device.lost.empty()) {
    findings.push_back({.kind = EventKind::device_lost,
                        .subject = device.name,
                        .gpu = device.gpu,
                        .message = fmt::format("GPU {} is lost: {}", device.gpu, device.lost),
                        .evidence = {{"batches_in_flight", device.batches_in_flight}}});
  }
  if (device.gpu == Location::host) return;
  std::optional<GpuStatus> status;
  for (HealthEvent& finding : findings) {
    if (finding.gpu != device.gpu) continue;
    if (finding.kind != EventKind::slowdown && finding.kind != EventKind::stall) continue;
    if (!status) status = gauges.status(device);
    finding.message += fmt::format(" (GPU {}", device.gpu);
    if (status) add_status(finding, *status);
    finding.message += ')';
  }
}

}  // namespace framewell::health
