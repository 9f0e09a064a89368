#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include <framewell/result.hpp>

#include "heads/scores.hpp"
#include "warp/preparation.hpp"

namespace framewell::cuda {

/// One frame's entry in the table. The words of its class filter follow it.
struct HeadEntry {
  Placement placement;
  float confidence = 0;
  float iou = 0;
  int capacity = 0;  ///< The most records to write. 0 marks an entry that only pads the batch.
  /// Where the frame's answer begins: an int that counts its records, and then those.
  std::int64_t answer_offset = 0;
};

struct HeadOutput {
  const void* data = nullptr;
  bool half = false;  ///< Float16, and not float32.
};

/// Every pointer is to GPU memory.
struct HeadArguments {
  HeadSpec head;
  HeadOutput scores;
  HeadOutput boxes;
  const std::int64_t* class_ids = nullptr;  ///< See HeadSpec::listed.
  const std::byte* table = nullptr;
  std::int64_t entry_bytes = 0;
  std::byte* answers = nullptr;
  ClassScore* best = nullptr;    ///< Scratch, one for each cell or step of each frame.
  heads::Rank* ranks = nullptr;  ///< The same, for a detector.
};

/// These write records of Detection, ClassScore, float and ClassScore.
void launch_detect(const HeadArguments& arguments, int frames, cudaStream_t stream);
void launch_classify(const HeadArguments& arguments, int frames, cudaStream_t stream);
void launch_embed(const HeadArguments& arguments, int frames, cudaStream_t stream);
void launch_read(const HeadArguments& arguments, int frames, cudaStream_t stream);

}  // namespace framewell::cuda
