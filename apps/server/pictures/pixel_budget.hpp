#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace framewell::server {

/// Bounds the pictures that are being decoded or waiting for a model, since a small body can hold a
/// very large one. Copies share it. Safe from any thread.
class PixelBudget {
 public:
  explicit PixelBudget(std::int64_t pixels);

  /// They are in use while the pointer lives. Refuses with a 429 if too few are free.
  [[nodiscard]] std::shared_ptr<const void> take(std::int64_t pixels) const;

 private:
  std::int64_t total_;
  std::shared_ptr<std::atomic<std::int64_t>> used_;
};

}  // namespace framewell::server
