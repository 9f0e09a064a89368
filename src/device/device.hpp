#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/event.hpp"
#include "device/buffer.hpp"
#include "device/ledger.hpp"
#include "device/stream.hpp"

namespace framewell {

class Meter;

/// What NVML adds to a GPU. Any of it may be empty.
struct Surroundings {
  Meter* meter = nullptr;
  std::shared_ptr<const void> gauge;  ///< Keeps the meter's gauge open.
  std::vector<int> cpus;              ///< To pin the threads that serve it to.
};

/// The host, or one GPU. Safe from any thread.
class Device : public std::enable_shared_from_this<Device> {
 public:
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// The CUDA ordinal, or Location::host.
  virtual int gpu() const noexcept = 0;
  virtual std::string name() const = 0;
  bool is_gpu() const noexcept { return gpu() != Location::host; }
  const Surroundings& surroundings() const noexcept { return surroundings_; }

  /// In the device's own memory, and usable at once on any stream. Its contents are undefined.
  Buffer allocate(std::int64_t bytes, const MemoryTag& tag);
  Buffer allocate_pinned(std::int64_t bytes, const MemoryTag& tag);
  /// The host device gives host memory for every kind.
  Buffer allocate(MemoryKind kind, std::int64_t bytes, const MemoryTag& tag);

  /// Refuses a model's buffers that would take the ledger past this on the GPU. Frames and tensors
  /// count, but are not refused: a running camera must not fail for a load. Set it before any use.
  void set_budget(std::int64_t bytes) noexcept { budget_ = bytes; }

  /// Non-blocking: the default stream does not order it.
  virtual std::unique_ptr<Stream> make_stream() = 0;
  /// The stream that a Location names. It stays its maker's, and is not waited for at the end.
  virtual std::unique_ptr<Stream> borrow_stream(void* handle) = 0;
  virtual std::unique_ptr<Event> make_event() = 0;

  /// The GPU that a pointer lies on, or Location::host. Nothing where any can read it.
  virtual std::optional<int> locate(const void* pointer) const = 0;

  /// Fills in FFmpeg's AVCUDADeviceContext, so that NVDEC works in this GPU's primary context and
  /// on `stream`.
  virtual void attach_decoder(void* av_cuda_device_context, Stream& stream) = 0;

  /// Nested ranges on the calling thread, for a profiler. See TraceRange.
  virtual void begin_range(const char* /*name*/) const noexcept {}
  virtual void end_range() const noexcept {}

  /// A destructor's wait. If it runs out of patience the device counts as hung: from then on it
  /// frees nothing that the GPU could still touch, and does not wait here again.
  void settle(const Event& event) noexcept;
  bool hung() const noexcept { return hung_; }

 protected:
  explicit Device(std::shared_ptr<Ledger> ledger, Clock::duration patience = gpu_patience,
                  Surroundings surroundings = {})
      : ledger_(std::move(ledger)), patience_(patience), surroundings_(std::move(surroundings)) {}

  const Ledger& ledger() const noexcept { return *ledger_; }

  /// These serve plain host memory; a GPU adds the other kinds. Null means out of memory.
  virtual std::byte* obtain(MemoryKind kind, std::int64_t bytes);
  virtual void give_back(MemoryKind kind, std::byte* data, std::int64_t bytes) noexcept;
  /// What the device has left, as a clause for an out-of-memory error.
  virtual std::string describe_room(MemoryKind /*kind*/) const { return {}; }

 private:
  friend class Buffer;

  void release(MemoryKind kind, std::byte* data, std::int64_t bytes,
               Ledger::Account* account) noexcept;
  void check_budget(std::int64_t bytes, const MemoryTag& tag) const;
  [[noreturn]] void fail_out_of_memory(MemoryKind kind, std::int64_t bytes,
                                       const MemoryTag& tag) const;

  std::shared_ptr<Ledger> ledger_;
  Clock::duration patience_;
  Surroundings surroundings_;
  std::atomic<bool> hung_ = false;
  std::optional<std::int64_t> budget_;
  std::mutex budget_mutex_;
};

/// Shows a scope in Nsight Systems, as an NVTX range.
class TraceRange {
 public:
  TraceRange(const Device& device, const std::string& name) : device_(device) {
    device.begin_range(name.c_str());
  }
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange() { device_.end_range(); }

 private:
  const Device& device_;
};

/// Its streams do their work at once, on the calling thread.
std::shared_ptr<Device> make_host_device(std::shared_ptr<Ledger> ledger);

inline double mebibytes(std::int64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

}  // namespace framewell
