#include <algorithm>

#include "codec/packer/packer_impl.hpp"
#include "core/fail.hpp"
#include "engine/runtime_impl.hpp"

namespace framewell {

Packer::Packer(const Runtime& runtime, const PackerOptions& options) {
  if (options.threads < 0) {
    fail(ErrorCode::invalid_argument, "a packer cannot have {} threads", options.threads);
  }
  const Hardware& hardware = Runtime::Impl::of(runtime).hardware;
  const int wanted = options.gpu.value_or(hardware.best()->gpu());
  if (wanted == Location::host) {
    impl_ = std::make_shared<Impl>(hardware.host, hardware.host, codec::Kit{}, options);
    return;
  }
  const auto gpu = std::ranges::find(hardware.gpus, wanted,
                                     [](const Accelerator& each) { return each.device->gpu(); });
  if (gpu == hardware.gpus.end()) {
    fail(ErrorCode::invalid_argument, "a packer cannot use GPU {}, which is not its runtime's",
         wanted);
  }
  impl_ = std::make_shared<Impl>(gpu->device, hardware.host, gpu->codecs, options);
}

}  // namespace framewell
