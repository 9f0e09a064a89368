#include <framewell/runtime.hpp>

#include <algorithm>

#include "engine/engine_impl.hpp"
#include "engine/runtime_impl.hpp"
#include "video/open.hpp"
#include "warp/shrink.hpp"

namespace framewell {

std::string_view version() noexcept { return FRAMEWELL_VERSION; }

Runtime::Runtime(const RuntimeOptions& options) {
  const auto ledger = std::make_shared<Ledger>();
  const Log log(options.log, options.log_level);
  impl_ = std::make_shared<Impl>(options, ledger, log,
                                 open_hardware(options.devices, ledger, log, options.pin_threads));
}

Engine Runtime::load(const std::filesystem::path& model, const ModelOptions& options) const {
  return Engine(std::make_shared<Engine::Impl>(impl_, model, options));
}

std::unique_ptr<Source> Runtime::open(const std::string& source,
                                      const SourceOptions& options) const {
  return open_source(source, options, impl_->device_for_source(), impl_->log,
                     [this](const PackerOptions& packer) { return Packer(*this, packer); });
}

Frame Runtime::upload(const Frame& frame) const {
  check_not_empty(frame);
  return impl_->site_for(frame.view().location).transfer.copy(frame);
}

Frame Runtime::to_rgb(const Frame& frame, const RgbOptions& options) const {
  check_not_empty(frame);
  const Frame on_host = impl_->site_for(frame.view().location).transfer.to_host(frame);
  return options.longest_side ? shrink_to_rgb(on_host, *options.longest_side)
                              : framewell::to_rgb(on_host);
}

std::vector<DeviceInfo> Runtime::devices() const {
  std::vector<DeviceInfo> devices;
  for (const Site& site : impl_->sites)
    devices.push_back({site.device->gpu(), site.device->name()});
  return devices;
}

MemoryReport Runtime::memory() const { return impl_->ledger->report(); }

Health Runtime::health() const { return impl_->board.snapshot(); }

bool Runtime::ready() const {
  return std::ranges::all_of(impl_->sites,
                             [](const Site& site) { return site.admission->check().lost.empty(); });
}

}  // namespace framewell
