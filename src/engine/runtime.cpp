#include <framewell/runtime.hpp>

#include "engine/intake.hpp"
#include "engine/load.hpp"
#include "engine/runtime_impl.hpp"
#include "video/open.hpp"

namespace framewell {

std::string_view version() noexcept { return FRAMEWELL_VERSION; }

Runtime::Impl::Impl(const RuntimeOptions& /*options*/, std::shared_ptr<Ledger> ledger, Log log,
                    Hardware hardware)
    : ledger(std::move(ledger)),
      log(std::move(log)),
      hardware(std::move(hardware)),
      transfer(this->hardware.best(), "runtime") {}

Runtime::Runtime(const RuntimeOptions& options) {
  const auto ledger = std::make_shared<Ledger>();
  const Log log(options.log, options.log_level);
  impl_ = std::make_shared<Impl>(options, ledger, log,
                                 open_hardware(options.devices, ledger, log, options.pin_threads));
}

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
