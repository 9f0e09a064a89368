#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/export.hpp>

namespace framewell {

/// Where the bytes of a frame or tensor lie.
struct Location {
  static constexpr int host = -1;

  /// The CUDA ordinal of the GPU, or `host`.
  int gpu = host;
  /// The cudaStream_t that writes the bytes; null is CUDA's default stream. Framewell reads them
  /// after all that the stream holds at the time of the call that passes them.
  void* stream = nullptr;

  bool on_gpu() const noexcept { return gpu != host; }
};

/// Describes a run of bytes, and owns nothing.
struct BytesView {
  const void* data = nullptr;
  std::int64_t size = 0;
  Location location;
};

/// Memory of the caller's that Framewell writes.
struct OutputBytes {
  void* data = nullptr;
  std::int64_t size = 0;
  Location location;
};

/// `pinned` is host memory that a GPU can copy from and to without waiting.
enum class MemoryKind { host, pinned, gpu };

enum class MemoryPurpose {
  weights,
  activations,
  workspace,
  frames,
  tensors,
  staging,
  tables,
  replay
};

FRAMEWELL_API std::string_view to_string(MemoryKind kind) noexcept;
FRAMEWELL_API std::string_view to_string(MemoryPurpose purpose) noexcept;

struct MemoryUse {
  std::int64_t bytes = 0;
  std::int64_t peak_bytes = 0;
  std::int64_t allocations = 0;  ///< All ever made, so it stands still in the steady state.
};

/// One owner's buffers for one purpose, in one place.
struct MemoryAccount {
  std::string owner;  ///< The name of a model, a source, a packer or another part.
  MemoryPurpose purpose = MemoryPurpose::weights;
  MemoryKind kind = MemoryKind::host;
  int gpu = Location::host;
  MemoryUse use;
};

/// The buffers that Framewell itself allocated.
struct MemoryReport {
  MemoryUse host;
  MemoryUse pinned;
  MemoryUse gpu;
  std::vector<MemoryAccount> accounts;
};

}  // namespace framewell
