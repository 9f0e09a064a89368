#pragma once

#include <cuda_fp16.h>

#include "cuda/heads/head_kernels.hpp"
#include "cuda/runtime/check.hpp"

/// How the head kernels find one frame's request, outputs and answer.
namespace framewell::cuda {

__device__ inline const HeadEntry& entry_of(const HeadArguments& arguments, int frame) {
  return *reinterpret_cast<const HeadEntry*>(arguments.table + frame * arguments.entry_bytes);
}

__device__ inline heads::ClassFilter filter_of(const HeadEntry& entry) {
  return {reinterpret_cast<const std::uint32_t*>(&entry + 1)};
}

template <typename Record>
struct Answer {
  __device__ Answer(const HeadArguments& arguments, const HeadEntry& entry)
      : count(reinterpret_cast<int*>(arguments.answers + entry.answer_offset)),
        records(reinterpret_cast<Record*>(count + 1)) {}

  int* count;
  Record* records;
};

/// Calls `read` with a pointer, of the output's own type, to the frame's part of it.
template <typename Read>
__device__ auto read_frame(const HeadOutput& output, const Columns& columns, int frame,
                           Read&& read) {
  const std::int64_t offset = frame * columns.frame_stride;
  return output.half ? read(static_cast<const __half*>(output.data) + offset)
                     : read(static_cast<const float*>(output.data) + offset);
}

inline void launch(void (*kernel)(HeadArguments), dim3 blocks, int threads,
                   const HeadArguments& arguments, cudaStream_t stream) {
  const cudaLaunchConfig_t config{.gridDim = blocks, .blockDim = dim3(threads), .stream = stream};
  check(cudaLaunchKernelEx(&config, kernel, arguments), "decoding the model's outputs");
}

}  // namespace framewell::cuda
