#pragma once

#include <cstddef>
#include <cstdint>

namespace framewell {

/// Move-only owner of host, pinned or GPU bytes, aligned to 256, and of their entry in the ledger.
/// It keeps its device alive. Its holder must not destroy it while a stream still uses it.
class Buffer {
 public:
  Buffer() = default;

  std::byte* data() const noexcept;
  std::int64_t size() const noexcept;
};

}  // namespace framewell
