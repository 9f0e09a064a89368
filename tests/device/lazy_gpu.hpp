#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "device/device.hpp"

namespace framewell::test {

/// Stands in for a GPU, in host memory. It does work only when an event after that work is polled,
/// so a missing wait gives wrong bytes every time.
class LazyGpu final : public Device {
 public:
  explicit LazyGpu(std::shared_ptr<Ledger> ledger, Clock::duration patience = gpu_patience)
      : Device(std::move(ledger), patience) {}

  int gpu() const noexcept override { return 0; }
  std::string name() const override { return "lazy"; }
  std::unique_ptr<Stream> make_stream() override;
  std::unique_ptr<Stream> borrow_stream(void* /*handle*/) override { return make_stream(); }
  std::unique_ptr<Event> make_event() override;
  std::optional<int> locate(const void* pointer) const override;
  void attach_decoder(void* /*av_cuda_device_context*/, Stream& /*stream*/) override {}

  /// Returns how much work there has been so far, which is a ticket for the next.
  std::int64_t enqueue(std::function<void()> work);
  bool run_until(std::int64_t ticket);

  std::atomic<bool> stalled = false;
  std::atomic<int> allocations_left = INT32_MAX;

 private:
  struct Allocation {
    MemoryKind kind;
    std::vector<std::byte> bytes;
  };

  std::byte* obtain(MemoryKind kind, std::int64_t bytes) override;
  void give_back(MemoryKind kind, std::byte* data, std::int64_t bytes) noexcept override;

  mutable std::mutex mutex_;
  std::deque<std::function<void()>> queue_;
  std::int64_t done_ = 0;
  std::map<const void*, Allocation, std::greater<>> allocations_;
};

}  // namespace framewell::test
