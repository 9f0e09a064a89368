#pragma once

#include <array>

#include "core/team.hpp"
#include "device/staging.hpp"

namespace framewell {

/// A dense twin of a host array, with its axes in the same order in memory: so an array in
/// Fortran's order crosses as fast as one in C's.
TensorView twin_of(const TensorView& host, const std::byte* data);

/// Carries host arrays to and from their twins on a GPU. One thread cannot copy as fast as the bus,
/// so several each fill one pinned chunk while their other is on its way.
class Courier {
 public:
  static constexpr std::int64_t chunk_bytes = 512 << 10;
  static constexpr int max_threads = 8;

  Courier(Device& device, Team& team, MemoryTag tag)
      : device_(device), team_(team), tag_(std::move(tag)) {}

  /// Returns once the host array is read.
  void upload(Stream& stream, const TensorView& host, std::byte* twin);
  /// Returns once the host array is written.
  void download(Stream& stream, const std::byte* twin, const TensorView& host);

 private:
  /// Makes their chunks, and says how many there are.
  std::int64_t enlist_threads(std::int64_t bytes);

  Device& device_;
  Team& team_;
  MemoryTag tag_;
  std::vector<std::array<Staging, 2>> chunks_;
};

}  // namespace framewell
