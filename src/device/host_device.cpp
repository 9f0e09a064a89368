#include <cstring>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "device/device.hpp"

namespace framewell {
namespace {

class HostEvent final : public Event {
 public:
  bool done() const override { return true; }
};

class HostStream final : public Stream {
 public:
  void* handle() const noexcept override { return nullptr; }

  void copy(void* to, const void* from, std::int64_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  void copy_rows(void* to, std::int64_t to_pitch, const Plane& from, PlaneSize size) override {
    for (int row = 0; row < size.rows; ++row) {
      copy(static_cast<std::byte*>(to) + row * to_pitch,
           static_cast<const std::byte*>(from.data) + row * from.pitch, size.row_bytes);
    }
  }

  void gather(void* to, const Tensor& from) override { copy_dense(from, to); }
  void record(Event& /*event*/) override {}
  void wait(const Event& event) override { event.wait(); }
  void finish(Deadline /*deadline*/) override {}
  void hold(std::shared_ptr<const void> /*memory*/) override {}
};

class HostDevice final : public Device {
 public:
  explicit HostDevice(std::shared_ptr<Ledger> ledger) : Device(std::move(ledger)) {}

  int gpu() const noexcept override { return Location::host; }
  std::string name() const override { return "CPU"; }

  std::unique_ptr<Stream> make_stream() override { return std::make_unique<HostStream>(); }
  std::unique_ptr<Stream> borrow_stream(void* /*handle*/) override { return make_stream(); }
  std::unique_ptr<Event> make_event() override { return std::make_unique<HostEvent>(); }

  std::optional<int> locate(const void* /*pointer*/) const override { return Location::host; }

  void attach_decoder(void* /*av_cuda_device_context*/, Stream& /*stream*/) override {
    fail(ErrorCode::unsupported, "NVDEC needs a GPU, and the device is the CPU");
  }
};

}  // namespace

std::shared_ptr<Device> make_host_device(std::shared_ptr<Ledger> ledger) {
  return std::make_shared<HostDevice>(std::move(ledger));
}

}  // namespace framewell
