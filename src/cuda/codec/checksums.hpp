#pragma once

#include <cuda_runtime_api.h>

#include "codec/coder.hpp"

namespace framewell::cuda {

/// A record's way through the kernels. A table of these lies in GPU memory.
struct RecordState {
  std::byte* record = nullptr;
  std::int64_t room = 0;
  codec::Outcome* outcome = nullptr;
  codec::Fault fault = codec::Fault::none;
  std::uint32_t crc = 0;  ///< It starts at zero, as does the next.
  std::uint32_t parts_done = 0;
};

/// Fills in both checksums of records that are otherwise complete, and reports each one's
/// `packed_bytes`. `most_bytes` is a guess at the largest, which only sizes the launch.
cudaError_t launch_seal(RecordState* records, int count, std::int64_t most_bytes,
                        cudaStream_t stream);

/// Checks each record's magic, version, length and checksums. Sets its state's fault, and reports
/// that with its `unpacked_bytes`.
cudaError_t launch_verify(RecordState* records, int count, std::int64_t most_bytes,
                          cudaStream_t stream);

}  // namespace framewell::cuda
