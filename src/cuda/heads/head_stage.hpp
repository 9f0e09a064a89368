#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda/heads/head_kernels.hpp"
#include "cuda/runtime/gpu.hpp"
#include "device/staging.hpp"
#include "heads/head.hpp"

namespace framewell::cuda {

struct HeadRequest {
  Placement placement;
  const RequestOptions* options = nullptr;
};

/// One slot's head, of any kind but raw and db. It reads thresholds and geometry from a table in
/// GPU memory, so that it can be part of a graph. Call it with the GPU current.
class HeadStage {
 public:
  /// `outputs` are the model's, in order: dense, of their declared types, on the GPU, and with
  /// `max_frames` as their first side.
  HeadStage(Gpu& gpu, const std::string& owner, const HeadSpec& head,
            const std::vector<TensorView>& outputs, int max_frames);

  /// Outside the graph, before it. Entries from requests.size() to `padded` yield nothing.
  void bind(Stream& stream, std::span<const HeadRequest> requests, int padded);
  /// After bind. Can be captured.
  void enqueue(Stream& stream, int padded) const;
  /// Outside the graph, after it: downloads, waits, and fills a result for each bound request.
  void collect(Stream& stream, std::span<Result* const> results);

 private:
  HeadArguments arguments_;
  int max_frames_;
  int bound_ = 0;
  std::vector<std::int64_t> answer_offsets_;  ///< Of the bound requests, and then of their end.
  Buffer table_;
  Buffer answers_;
  Buffer best_;
  Buffer ranks_;
  Staging table_staging_;
  Staging answer_staging_;
};

}  // namespace framewell::cuda
