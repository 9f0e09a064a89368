#pragma once

#include "engine/runtime_impl.hpp"
#include "pipeline/replay/ring.hpp"

namespace framewell::replay {

/// The bytes of one source's ring.
class Store {
 public:
  /// For frames on `gpu`, which may be Location::host.
  Store(Runtime::Impl& runtime, int gpu, const std::string& source, const ReplayOptions& options);

  const std::shared_ptr<Device>& device() const { return device_; }
  OutputBytes room(std::int64_t offset, std::int64_t bytes) const;

  /// What one reader of records keeps. It starts empty.
  struct Copy {
    Buffer bytes;
    std::unique_ptr<Stream> stream;
  };
  /// Safe from any thread.
  std::span<const std::byte> fetch(const Record& record, Copy& copy) const;

 private:
  Runtime::Impl& runtime_;
  const std::string source_;
  const std::shared_ptr<Device> device_;
  const Location location_;
  Buffer bytes_;
};

}  // namespace framewell::replay
