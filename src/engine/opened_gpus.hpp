#pragma once

#include <map>
#include <mutex>

#include "backend/cuda_module.hpp"
#include "device/meter.hpp"

namespace framewell {

/// The GPUs that this process has opened, and what is known of their contexts. Safe from any
/// thread. It must outlive their devices.
class OpenedGpus {
 public:
  /// The one that runtimes use. A context belongs to the process, and so does the account of it.
  static OpenedGpus& of_process();

  std::shared_ptr<Device> open(const CudaModule& cuda, int ordinal, std::shared_ptr<Ledger> ledger,
                               bool pin_threads, const Log& log);

  /// Any that is still open on that GPU: all share its context, and so its streams.
  std::shared_ptr<Device> any_device(int ordinal);

  /// See own_memory.hpp.
  std::vector<OwnMemory> report();
  void trim();
  std::vector<OwnMemory> release();

 private:
  struct Entry {
    const CudaModule* cuda = nullptr;
    std::string uuid;
    Meter meter;
    std::vector<std::weak_ptr<Device>> devices;
    std::string why_no_nvml;
    bool made_context = false;
  };

  static std::shared_ptr<const Meter::Gauge> gauge_of(int ordinal, Entry& entry);
  static bool is_shared(const Entry& entry, const OwnMemory& memory);
  static OwnMemory report_on(int ordinal, Entry& entry);

  std::mutex mutex_;
  std::map<int, Entry> entries_;
};

}  // namespace framewell
