#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "cuda/runtime/context.hpp"

namespace framewell::cuda {

/// Pinned memory that is kept when freed, since cudaFreeHost waits for the whole GPU: one camera
/// that closes would stall all the others. Safe from any thread.
class PinnedCache {
 public:
  /// Past this much kept, memory does go back to the system.
  static constexpr std::int64_t spare_bytes = 256 << 20;

  explicit PinnedCache(std::shared_ptr<const Context> context) : context_(std::move(context)) {}
  ~PinnedCache();

  /// Null means out of memory.
  std::byte* allocate(std::int64_t bytes);
  void free(std::byte* data, std::int64_t bytes) noexcept;

  std::int64_t idle_bytes() const;
  /// Gives what it keeps back to the system.
  void trim() noexcept;

  /// Leaves what it keeps to the end of the process, as on a hung GPU freeing would never return.
  void abandon() noexcept;

 private:
  bool keep(std::byte* data, std::int64_t size) noexcept;

  std::shared_ptr<const Context> context_;
  mutable std::mutex mutex_;
  std::multimap<std::int64_t, std::byte*> kept_;
  std::int64_t kept_bytes_ = 0;
};

}  // namespace framewell::cuda
