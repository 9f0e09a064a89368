#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <framewell/export.hpp>
#include <framewell/memory.hpp>

/// These are for the whole process, as a CUDA context outlives every runtime. Safe from any thread.
namespace framewell {

/// Where this process's memory on one GPU has gone, in bytes. The parts add up to `total`. An empty
/// optional means "not available".
struct OwnMemory {
  int gpu = 0;                        ///< The CUDA ordinal.
  std::optional<std::int64_t> total;  ///< The driver's figure, which nvidia-smi shows.

  std::vector<MemoryAccount> accounts;  ///< Every runtime's GPU and pinned buffers, by owner.
  std::int64_t buffers = 0;             ///< The sum of the GPU accounts.
  std::int64_t idle = 0;                ///< What the pools hold beyond that.
  /// These three are how the driver's figure changed while they were made and destroyed.
  std::optional<std::int64_t> decoders;
  std::optional<std::int64_t> context;      ///< Not available if another library made it.
  std::optional<std::int64_t> libraries;    ///< Loaded kernels, cuDNN's and cuBLAS's state, graphs.
  std::optional<std::int64_t> unexplained;  ///< The rest, such as other libraries' buffers.

  /// Host memory, so no part of the total.
  std::int64_t pinned = 0;
  std::int64_t pinned_idle = 0;

  /// What keeps the memory or hides a figure, and what to do about it. May be empty.
  std::string note;
};

/// One report for each GPU that Framewell has opened in this process.
FRAMEWELL_API std::vector<OwnMemory> own_memory();

/// A table for people, of several lines.
FRAMEWELL_API std::string to_string(const OwnMemory& memory);

/// Gives the idle GPU and pinned memory back, but for pieces that lie among live buffers. Freeing
/// pinned memory waits for all work on the GPU.
FRAMEWELL_API void trim_memory();

/// Destroys the CUDA contexts, and reports what remains. The next runtime makes a new one. It
/// spares a context that shows traces of another library; docs/monitor.md says which it can see.
/// Throws ErrorCode::invalid_argument while a runtime, engine, source or frame of a GPU is alive.
FRAMEWELL_API std::vector<OwnMemory> release_gpus();

}  // namespace framewell
