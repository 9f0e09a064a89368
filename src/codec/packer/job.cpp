#include "codec/packer/job.hpp"

namespace framewell {

PackJob::Impl::Impl(std::shared_ptr<Device> device, std::size_t items)
    : end(device->make_event()), device_(std::move(device)) {
  result.items.resize(items);
}

PackJob::Impl::~Impl() { device_->settle(*end); }

PackResult PackJob::Impl::wait() {
  end->wait();
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; outcomes != nullptr && i < result.items.size(); ++i) {
    PackOutcome& item = result.items[i];
    if (item.error) continue;
    if (outcomes[i].fault == codec::Fault::none) {
      item.bytes = outcomes[i].bytes;
    } else {
      item.error = codec::error_for(outcomes[i].fault);
    }
  }
  for (const auto& stopwatch : stopwatches) result.codec_ms += stopwatch->milliseconds();
  outcomes = nullptr;
  stopwatches.clear();
  memory.clear();
  frames.clear();
  return result;
}

bool PackJob::done() const { return impl_->done(); }

PackResult PackJob::wait() const { return impl_->wait(); }

}  // namespace framewell
