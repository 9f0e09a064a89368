#include "cli/monitor/room.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "cli/status.hpp"
#include "cli/values.hpp"

namespace framewell::cli {
namespace {

/// CUDA numbers the fastest GPU first, and NVML goes by the bus.
void require_same_order(const Snapshot& snapshot) {
  const char* order = std::getenv("CUDA_DEVICE_ORDER");
  if (order != nullptr && std::string_view(order) == "PCI_BUS_ID") return;
  for (const GpuStatus& gpu : snapshot.gpus) {
    if (gpu.name == snapshot.gpus.front().name) continue;
    refuse(
        "the GPUs differ, so only CUDA knows which ones CUDA_VISIBLE_DEVICES numbers; put UUIDs "
        "there, or set CUDA_DEVICE_ORDER=PCI_BUS_ID");
  }
}

std::vector<Room> rooms_in(const GpuStatus& gpu) {
  std::vector<Room> rooms;
  const auto add = [&](const auto& device) {
    const GpuMemory& memory = device.memory;
    if (!device.uuid || !memory.free) return;
    rooms.push_back({*device.uuid, *memory.free,
                     memory.used ? *memory.used + *memory.free : memory.total.value_or(INT64_MAX)});
  };
  if (!gpu.mig) add(gpu);
  std::ranges::for_each(gpu.instances, add);
  return rooms;
}

/// Nothing if the entry names no device.
std::optional<std::vector<Room>> rooms_named(std::string_view entry, const Snapshot& snapshot) {
  std::size_t index = 0;
  if (std::from_chars(entry.data(), entry.data() + entry.size(), index).ec == std::errc()) {
    if (index >= snapshot.gpus.size()) return std::nullopt;
    require_same_order(snapshot);
    return rooms_in(snapshot.gpus[index]);
  }
  if (entry.empty()) return std::nullopt;
  for (const GpuStatus& gpu : snapshot.gpus) {
    if (gpu.uuid && gpu.uuid->starts_with(entry)) return rooms_in(gpu);
    for (const Room& room : rooms_in(gpu)) {
      if (room.uuid.starts_with(entry)) return std::vector{room};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Room> visible_rooms(const Snapshot& snapshot) {
  std::vector<Room> all;
  const auto consider = [&](const std::vector<Room>& rooms) {
    all.insert(all.end(), rooms.begin(), rooms.end());
  };
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) {
    for (const GpuStatus& gpu : snapshot.gpus) consider(rooms_in(gpu));
    return all;
  }
  for (const std::string_view entry : split(visible, ",")) {
    const auto rooms = rooms_named(entry, snapshot);
    // CUDA too reads no further than an entry that it cannot use.
    if (!rooms) break;
    consider(*rooms);
  }
  return all;
}

}  // namespace framewell::cli
