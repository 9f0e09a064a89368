#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <framewell/health.hpp>
#include <framewell/own_memory.hpp>

#include "server/http/listener.hpp"
#include "server/models/repository.hpp"
#include "server/reports/exposition.hpp"

namespace framewell::server {

void write_models(Exposition& out, std::span<const ModelEntry> entries, const Health& health);
void write_cameras(Exposition& out, const Health& health);
void write_devices(Exposition& out, const Health& health);
void write_alarms(Exposition& out, const Health& health);
void write_ledger(Exposition& out, const MemoryReport& ledger, const Health& health);
void write_own_memory(Exposition& out, std::span<const OwnMemory> gpus, const Health& health);
void write_gpus(Exposition& out, const Snapshot& snapshot);
void write_gpu_processes(Exposition& out, const Snapshot& snapshot);
void write_listener(Exposition& out, const ListenerStats& stats);
void write_own_process(Exposition& out);

/// Of the GPU with this CUDA ordinal. Empty for the host.
std::string_view device_uuid(const Health& health, int gpu);

/// Each value of one of the library's enums, so that a new one gets its series by itself.
template <typename Enum>
const std::vector<Enum>& every() {
  static const std::vector<Enum> values = [] {
    std::vector<Enum> named;
    while (to_string(static_cast<Enum>(named.size())) != "unknown") {
      named.push_back(static_cast<Enum>(named.size()));
    }
    return named;
  }();
  return values;
}

}  // namespace framewell::server
