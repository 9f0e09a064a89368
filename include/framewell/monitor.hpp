#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/export.hpp>

/// The machine's GPUs and who uses them. An empty optional always means "not available".
namespace framewell {

/// In bytes. The total is the sum of the other three.
struct GpuMemory {
  std::optional<std::int64_t> total;
  std::optional<std::int64_t> reserved;  ///< The driver's own, which no program can have.
  std::optional<std::int64_t> used;
  std::optional<std::int64_t> free;
};

/// The percentage of the last moment for which each part was busy.
struct GpuUse {
  std::optional<int> cores;
  std::optional<int> memory;
  std::optional<int> decoder;
  std::optional<int> encoder;
};

/// Its texts are other people's, and may hold any bytes.
struct GpuProcess {
  std::int64_t id = 0;
  /// The id is known to mean the same here as to the driver. In a container it may be the host's.
  bool local = false;
  std::optional<std::string> user;
  std::optional<std::vector<std::string>> command;  ///< The program and its arguments.
  std::optional<std::string> container;             ///< Its id.
  bool compute = false;                             ///< It uses CUDA.
  bool graphics = false;
  std::optional<int> mig_instance;
  std::optional<std::int64_t> memory;  ///< Bytes of GPU memory.
  GpuUse use;
};

/// One part of a partitioned GPU.
struct MigInstance {
  std::optional<int> id;  ///< The GPU instance, whose memory its compute instances share.
  std::optional<std::string> name;
  std::optional<std::string> uuid;
  GpuMemory memory;
};

/// Why a GPU's clocks are held down.
enum class Slowdown { power_cap, power_brake, temperature, hardware, clock_setting, sync_boost };

FRAMEWELL_API std::string_view to_string(Slowdown reason) noexcept;

struct GpuStatus {
  int index = 0;      ///< As in nvidia-smi. It is not CUDA's ordinal: match the two by UUID.
  std::string fault;  ///< Why nothing can be read of this GPU, if so.
  std::optional<std::string> name;
  std::optional<std::string> uuid;
  GpuMemory memory;
  GpuUse use;
  std::optional<int> celsius;
  std::optional<double> watts;
  std::optional<double> watts_limit;
  std::optional<int> core_megahertz;
  std::optional<int> memory_megahertz;
  std::optional<std::vector<Slowdown>> slowdowns;
  bool mig = false;  ///< It is partitioned, so programs run on its instances alone.
  std::vector<MigInstance> instances;
  std::optional<std::vector<GpuProcess>> processes;  ///< In order of id.
};

/// Every GPU of the machine, at one moment.
struct Snapshot {
  std::chrono::system_clock::time_point time;
  std::optional<std::string> driver;  ///< Its version.
  std::vector<GpuStatus> gpus;
};

/// Keeps NVIDIA's management library (NVML) started while it lives. It makes no CUDA context and
/// takes no GPU memory. Safe from any thread.
class FRAMEWELL_API Monitor {
 public:
  /// Throws ErrorCode::device_unavailable, in one sentence that says what is missing.
  Monitor();
  Monitor(Monitor&&) noexcept;
  Monitor& operator=(Monitor&&) noexcept;
  ~Monitor();

  Snapshot snapshot() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

struct SamplerOptions {
  std::chrono::milliseconds interval{1000};  ///< From a millisecond to a day.
};

/// Calls back with a snapshot at once and then at each interval, on a thread of its own. Turns that
/// a slow callback misses are dropped.
class FRAMEWELL_API Sampler {
 public:
  using Callback = std::function<void(const Snapshot&)>;

  /// Throws as Monitor does.
  explicit Sampler(Callback callback, const SamplerOptions& options = {});
  Sampler(Sampler&&) noexcept;
  Sampler& operator=(Sampler&&) noexcept;
  /// Stops, but throws nothing.
  ~Sampler();

  /// Waits for a running callback, unless that is the caller; none begins afterwards. An exception
  /// from the callback ends the sampling, and is thrown from here.
  void stop();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framewell
