#include "engine/opened_gpus.hpp"

#include "core/fail.hpp"
#include "core/os.hpp"
#include "monitor/gpu_probe.hpp"

namespace framewell {
namespace {

/// The driver's own bookkeeping leaves about 4 MiB unexplained.
constexpr std::int64_t most_unexplained_alone = 16 << 20;

std::string note_on(ContextState state, bool shared, const OwnMemory& memory,
                    const std::string& why_no_nvml) {
  std::string note;
  const auto add = [&](const std::string& sentence) {
    note += (note.empty() ? "" : " ") + sentence;
  };
  if (state == ContextState::idle && !shared) {
    add("Framewell has freed all its buffers. The CUDA context remains, with the libraries' code, "
        "until release_gpus() is called.");
  } else if (state == ContextState::idle) {
    add("Framewell holds nothing, but another library in this process appears to hold the CUDA "
        "context. cudaDeviceReset() destroys it, with all that library's memory.");
  } else if (state == ContextState::in_use && memory.total && !memory.context) {
    add("Another library made the CUDA context, so its size is among the unexplained.");
  }
  if (!why_no_nvml.empty()) {
    add(fmt::format("The driver's figure is missing: {}.", why_no_nvml));
  } else if (!memory.total) {
    add("The driver gives no figure for this process, as under WSL or in some containers.");
  }
  return note;
}

}  // namespace

OpenedGpus& OpenedGpus::of_process() {
  // Never destroyed, as a host program's static runtime may outlast ours.
  static auto* const gpus = new OpenedGpus;
  return *gpus;
}

std::shared_ptr<Device> OpenedGpus::open(const CudaModule& cuda, int ordinal,
                                         std::shared_ptr<Ledger> ledger, bool pin_threads,
                                         const Log& log) {
  const std::string uuid = cuda.uuid_of(ordinal);
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[ordinal];
  entry.cuda = &cuda;
  entry.uuid = uuid;
  if (cuda.context_state(ordinal) == ContextState::absent) {
    entry.meter.clear();
    entry.made_context = true;
  }
  Surroundings surroundings{.meter = &entry.meter, .gauge = gauge_of(ordinal, entry)};
  const std::string why_no_nvml = entry.why_no_nvml;
  // The user's log may ask for a report.
  lock.unlock();
  try {
    if (pin_threads && why_no_nvml.empty()) surroundings.cpus = monitor::GpuProbe(uuid).near_cpus();
  } catch (const Error& error) {
    log.info("threads stay unpinned: {}", error.what());
  }
  if (!why_no_nvml.empty()) log.info("no memory figures or pinned threads: {}", why_no_nvml);
  auto device = cuda.open_device(ordinal, std::move(ledger), log, std::move(surroundings));
  lock.lock();
  std::erase_if(entry.devices, [](const auto& each) { return each.expired(); });
  entry.devices.push_back(device);
  return device;
}

std::shared_ptr<Device> OpenedGpus::any_device(int ordinal) {
  const std::lock_guard lock(mutex_);
  if (const auto entry = entries_.find(ordinal); entry != entries_.end()) {
    for (const auto& each : entry->second.devices) {
      if (auto device = each.lock()) return device;
    }
  }
  fail(ErrorCode::invalid_argument, "the memory lies on GPU {}, which no runtime has open",
       ordinal);
}

std::vector<OwnMemory> OpenedGpus::report() {
  const std::lock_guard lock(mutex_);
  std::vector<OwnMemory> reports;
  reports.reserve(entries_.size());
  for (auto& [ordinal, entry] : entries_) reports.push_back(report_on(ordinal, entry));
  return reports;
}

void OpenedGpus::trim() {
  const std::lock_guard lock(mutex_);
  for (auto& [ordinal, entry] : entries_) entry.meter.trim();
}

std::vector<OwnMemory> OpenedGpus::release() {
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [ordinal, entry] : entries_) {
      if (entry.cuda->context_state(ordinal) != ContextState::in_use) continue;
      fail(ErrorCode::invalid_argument,
           "GPU {} is still in use; first destroy every runtime, engine, source and frame of it",
           ordinal);
    }
    for (auto& [ordinal, entry] : entries_) {
      const bool shared = is_shared(entry, report_on(ordinal, entry));
      if (!shared) entry.cuda->reset_context(ordinal);
      entry.made_context = false;
    }
  }
  return report();
}

std::shared_ptr<const Meter::Gauge> OpenedGpus::gauge_of(int ordinal, Entry& entry) {
  entry.why_no_nvml.clear();
  try {
    return entry.meter.share_gauge([&]() -> Meter::Gauge {
      return [ordinal, cuda = entry.cuda, probe = std::make_shared<monitor::GpuProbe>(entry.uuid)] {
        const std::optional<std::int64_t> bytes = probe->own_bytes();
        // A context takes memory, so then the driver must know this process by another id.
        const bool hidden = bytes == 0 && cuda->context_state(ordinal) != ContextState::absent;
        return hidden ? std::nullopt : bytes;
      };
    });
  } catch (const Error& error) {
    entry.why_no_nvml = error.what();
    return nullptr;
  }
}

/// CUDA does not tell who holds a context, so this goes by the traces that others leave. Framewell
/// links CUDA's runtime statically, so a shared one is another's.
bool OpenedGpus::is_shared(const Entry& entry, const OwnMemory& memory) {
  return !entry.made_context || os::has_library("libcudart") ||
         std::abs(memory.unexplained.value_or(0)) > most_unexplained_alone;
}

OwnMemory OpenedGpus::report_on(int ordinal, Entry& entry) {
  const auto gauge = gauge_of(ordinal, entry);
  const ContextState state = entry.cuda->context_state(ordinal);
  if (state == ContextState::absent) {
    entry.meter.clear();
    entry.made_context = false;
  }
  OwnMemory memory = entry.meter.report();
  memory.gpu = ordinal;
  memory.note = note_on(state, is_shared(entry, memory), memory, entry.why_no_nvml);
  return memory;
}

}  // namespace framewell
