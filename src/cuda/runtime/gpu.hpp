#pragma once

#include <cuda_runtime_api.h>

#include "core/log.hpp"
#include "cuda/runtime/context.hpp"
#include "cuda/runtime/memory_pool.hpp"
#include "cuda/runtime/pinned_cache.hpp"
#include "device/device.hpp"

namespace framewell::cuda {

/// One GPU, in its primary context, with a memory pool of its own.
class Gpu final : public Device {
  struct Key {
    explicit Key() = default;
  };

 public:
  /// Throws ErrorCode::device_unavailable, in one sentence that says what is missing.
  static std::shared_ptr<Gpu> open(int ordinal, std::shared_ptr<Ledger> ledger, const Log& log,
                                   Surroundings surroundings = {});

  Gpu(Key key, int ordinal, std::shared_ptr<Ledger> ledger, Surroundings surroundings);
  ~Gpu() override;

  const cudaDeviceProp& properties() const noexcept { return properties_; }
  const Context& context() const noexcept { return *context_; }
  /// What the pool has from the driver, which is the ledger's figure plus what is kept for reuse.
  std::int64_t reserved_bytes() const { return pool_.reserved_bytes(); }

  int gpu() const noexcept override { return ordinal_; }
  std::string name() const override { return properties_.name; }

  std::unique_ptr<Stream> make_stream() override;
  std::unique_ptr<Stream> borrow_stream(void* handle) override;
  std::unique_ptr<Event> make_event() override;
  /// One that also takes the time, which makes it slower to record.
  std::unique_ptr<Event> make_timing_event();

  std::optional<int> locate(const void* pointer) const override;
  void attach_decoder(void* av_cuda_device_context, Stream& stream) override;
  void begin_range(const char* name) const noexcept override;
  void end_range() const noexcept override;

 private:
  std::byte* obtain(MemoryKind kind, std::int64_t bytes) override;
  void give_back(MemoryKind kind, std::byte* data, std::int64_t bytes) noexcept override;
  std::string describe_room(MemoryKind kind) const override;

  std::shared_ptr<const void> closing_;  ///< Measures what the members below give back.
  int ordinal_;
  cudaDeviceProp properties_;
  std::shared_ptr<const Context> context_;
  MemoryPool pool_;
  PinnedCache pinned_;
  std::shared_ptr<const void> metered_;  ///< The meter reads the pools until this goes.
};

/// For streams and events that a Gpu made.
inline cudaStream_t native(Stream& stream) { return static_cast<cudaStream_t>(stream.handle()); }
inline cudaEvent_t native(const Event& event) {
  return static_cast<const GpuEvent&>(event).native();
}

}  // namespace framewell::cuda
