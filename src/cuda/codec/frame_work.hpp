#pragma once

#include "codec/frame/tiling.hpp"
#include "cuda/codec/checksums.hpp"

namespace framewell::cuda {

/// One frame of a batch, as its kernels see it. A table of these lies in GPU memory.
struct FrameWork {
  codec::Header header;  ///< As in codec::Task.
  codec::Tiling frame;
  codec::Tiling previous;
  codec::Tiling stored;  ///< The planes in the record's body, where it is not coded.
  RecordState* state = nullptr;
  /// These start at zero. In packing, each tile tells the later ones of its size by its word here.
  std::uint32_t* progress = nullptr;
  std::uint32_t tiles_counted = 0;
  std::uint32_t fingerprint = 0;
};

/// At most this many to a launch, since each frame gets as many blocks as the largest needs.
inline constexpr int frames_for_a_launch = 1024;

/// Writes all but the checksums.
cudaError_t launch_frame_packing(FrameWork* frames, int count, int most_tiles, cudaStream_t stream);
/// After launch_verify.
cudaError_t launch_frame_unpacking(FrameWork* frames, int count, int most_tiles,
                                   cudaStream_t stream);

}  // namespace framewell::cuda
