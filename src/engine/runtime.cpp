#include <framewell/runtime.hpp>

#include "engine/intake.hpp"
#include "engine/load.hpp"
#include "video/open.hpp"

namespace framewell {

std::string_view version() noexcept { return FRAMEWELL_VERSION; }

class Runtime::Impl {
 public:
  explicit Impl(const RuntimeOptions& options)
      : log(options.log, options.log_level),
        hardware(open_hardware(options.devices, ledger, log, options.pin_threads)),
        transfer(hardware.best(), "runtime") {}

  const std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
  const Log log;
  const Hardware hardware;
  Transfer transfer;
};

Runtime::Runtime(const RuntimeOptions& options) : impl_(std::make_shared<Impl>(options)) {}

Engine Runtime::load(const std::filesystem::path& model, const ModelOptions& options) const {
  return Engine(load_engine(model, options, impl_->hardware, impl_->log));
}

std::unique_ptr<Source> Runtime::open(const std::string& source,
                                      const SourceOptions& options) const {
  return open_source(source, options, impl_->hardware.best(), impl_->log);
}

Frame Runtime::upload(const Frame& frame) const {
  check_not_empty(frame);
  return impl_->transfer.copy(frame);
}

Frame Runtime::to_rgb(const Frame& frame) const {
  check_not_empty(frame);
  return framewell::to_rgb(impl_->transfer.to_host(frame));
}

std::vector<DeviceInfo> Runtime::devices() const {
  const Device& device = *impl_->hardware.best();
  return {{device.gpu(), device.name()}};
}

MemoryReport Runtime::memory() const { return impl_->ledger->report(); }

}  // namespace framewell
