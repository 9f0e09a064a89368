#pragma once

#include <span>
#include <string>

#include "cuda/runtime/gpu.hpp"
#include "cuda/warp/prepare_kernel.hpp"
#include "device/staging.hpp"
#include "warp/preparation.hpp"

namespace framewell::cuda {

/// One slot's input preparation: one kernel, which reads its frames from a table in GPU memory so
/// that it can be part of a graph. Call it with the GPU current.
class PrepareStage {
 public:
  PrepareStage(Gpu& gpu, const std::string& owner, const Preparation& preparation,
               const ImageTarget& target, int max_frames);

  /// Outside the graph: orders the stream after the frames' events, and uploads the table. Entries
  /// from frames.size() to `padded` become plain padding. The caller holds the frames until the
  /// work has ended. There is a region for each frame, or none.
  void bind(Stream& stream, std::span<const Frame> frames, int padded,
            std::span<const Region> regions = {});
  /// After bind. Can be captured.
  void enqueue(Stream& stream, int padded) const;

 private:
  Preparation preparation_;
  int gpu_;
  int max_frames_;
  int bound_ = 0;
  Buffer table_;
  Staging staging_;
  PrepareArguments arguments_;
};

}  // namespace framewell::cuda
