#include "pipeline/replay/store.hpp"

#include <cstring>

#include "core/fail.hpp"

namespace framewell::replay {

Store::Store(Runtime::Impl& runtime, int gpu, const std::string& source,
             const ReplayOptions& options)
    : runtime_(runtime),
      source_(source),
      device_(gpu == Location::host ? runtime.hardware.host : runtime.site_for({gpu}).device),
      location_{options.memory == MemoryKind::gpu ? gpu : Location::host} {
  try {
    bytes_ =
        device_->allocate(options.memory, options.budget_bytes, {source, MemoryPurpose::replay});
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    if (error.code() != ErrorCode::out_of_memory) throw;
    fail(error.code(), "{}; lower the replay budget", cause.substr(0, cause.rfind(';')));
  }
}

OutputBytes Store::room(std::int64_t offset, std::int64_t bytes) const {
  return {bytes_.data() + offset, bytes, location_};
}

std::span<const std::byte> Store::fetch(const Record& record, Copy& copy) const {
  if (copy.bytes.size() < record.bytes) {
    copy.bytes =
        runtime_.hardware.host->allocate(2 * record.bytes, {source_, MemoryPurpose::staging});
  }
  const std::span<std::byte> to(copy.bytes.data(), record.bytes);
  const std::byte* from = bytes_.data() + record.offset;
  if (location_.on_gpu()) {
    if (!copy.stream) copy.stream = device_->make_stream();
    runtime_.site_for(location_).transfer.download(*copy.stream, from, to);
  } else {
    std::memcpy(to.data(), from, to.size());
  }
  return to;
}

}  // namespace framewell::replay
