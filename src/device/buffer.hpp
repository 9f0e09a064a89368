#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "device/ledger.hpp"

namespace framewell {

class Device;

/// Move-only owner of host, pinned or GPU bytes, aligned to 256, and of their entry in the ledger.
/// It keeps its device alive. Its holder must not destroy it while a stream still uses it.
class Buffer {
 public:
  static constexpr std::int64_t alignment = 256;

  Buffer() = default;

  /// Null where the size is zero.
  std::byte* data() const noexcept { return bytes_.get(); }
  std::int64_t size() const noexcept { return bytes_ ? bytes_.get_deleter().size : 0; }

 private:
  friend class Device;

  struct Release {
    std::shared_ptr<Device> device;
    Ledger::Account* account;
    MemoryKind kind;
    std::int64_t size;

    void operator()(std::byte* data) const noexcept;
  };

  std::unique_ptr<std::byte, Release> bytes_;
};

/// The next size up on a scale with eight steps to each doubling, so that blocks of nearly the
/// same size can stand in for one another at a cost of an eighth at most.
std::int64_t size_class(std::int64_t bytes) noexcept;

}  // namespace framewell
