#pragma once

#include "engine/fake_backend.hpp"
#include "engine/runtime_impl.hpp"

namespace framewell::test {

/// A GPU in host memory, whose streams do their work at once.
class FakeGpu final : public Device {
 public:
  FakeGpu(int ordinal, const std::shared_ptr<Ledger>& ledger)
      : Device(ledger), ordinal_(ordinal), host_(make_host_device(ledger)) {}

  int gpu() const noexcept override { return ordinal_; }
  std::string name() const override { return "fake " + std::to_string(ordinal_); }
  std::unique_ptr<Stream> make_stream() override { return host_->make_stream(); }
  std::unique_ptr<Stream> borrow_stream(void*) override { return make_stream(); }
  std::unique_ptr<Event> make_event() override { return std::make_unique<FakeEvent>(*this); }
  std::optional<int> locate(const void*) const override { return std::nullopt; }
  void attach_decoder(void*, Stream&) override { throw Error(ErrorCode::unsupported, "no NVDEC"); }

  std::atomic<bool> lost = false;  ///< As after a sticky error, every event then throws.
  std::atomic<std::int64_t> allocations_left = INT64_MAX;

 private:
  struct FakeEvent final : Event {
    explicit FakeEvent(const FakeGpu& owner) : gpu(owner) {}
    bool done() const override {
      if (gpu.lost) throw Error(ErrorCode::device_lost, "an illegal address");
      return true;
    }

    const FakeGpu& gpu;
  };

  std::byte* obtain(MemoryKind kind, std::int64_t bytes) override {
    return allocations_left-- > 0 ? Device::obtain(kind, bytes) : nullptr;
  }

  int ordinal_;
  std::shared_ptr<Device> host_;
};

/// A public Runtime over fake GPUs, each with a fake back end. Load models with Head::raw.
struct FakeRuntime {
  explicit FakeRuntime(int count = 1, const RuntimeOptions& options = {})
      : runtime(start(count, options)) {}

  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
  std::vector<std::shared_ptr<FakeGpu>> gpus;
  std::vector<std::shared_ptr<FakeBackend>> backends;
  Runtime runtime;

 private:
  Runtime start(int count, const RuntimeOptions& options) {
    Hardware hardware{.host = make_host_device(ledger)};
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      const auto& gpu = gpus.emplace_back(std::make_shared<FakeGpu>(ordinal, ledger));
      const auto& backend = backends.emplace_back(std::make_shared<FakeBackend>());
      backend->ledger = ledger;
      backend->host = gpu;
      hardware.gpus.push_back({gpu, backend});
    }
    return Runtime::Impl::wrap(std::make_shared<Runtime::Impl>(
        options, ledger, Log(options.log, options.log_level), std::move(hardware)));
  }
};

}  // namespace framewell::test
