#pragma once

#include "cuda/codec/checksums.hpp"
#include "cuda/codec/chunks/nvcomp.hpp"

namespace framewell::cuda {

struct ChunkedRecord {
  codec::Header header;
  std::byte* contents = nullptr;
  std::int64_t first = 0;                   ///< Its first chunk, counted through the whole call.
  codec::Fault fault = codec::Fault::none;  ///< One that the checksums do not show.
};

/// A call's chunks go through nvCOMP a wave at a time, so that scratch memory has a bound. A wave
/// may begin and end inside records. All that this points to is in GPU memory.
struct ChunkWave {
  /// The least `slot_bytes` for unpacking.
  static constexpr std::size_t stand_in_bytes = 32;

  ChunkedRecord* records = nullptr;
  RecordState* states = nullptr;
  int record_count = 0;

  std::int64_t first = 0;
  ChunkBatch batch;
  /// One for each chunk: nvCOMP's output when packing, and room for a stand-in when unpacking.
  std::byte* slots = nullptr;
  std::size_t slot_bytes = 0;
  /// Likewise, for copies of contents that lack nvCOMP's alignment. Null if none does.
  std::byte* copies = nullptr;
  std::size_t copy_bytes = 0;
};

/// Before and after nvCOMP packs a wave, and after the last wave.
cudaError_t launch_list_contents(const ChunkWave& wave, cudaStream_t stream);
cudaError_t launch_gather_chunks(const ChunkWave& wave, cudaStream_t stream);
cudaError_t launch_close_records(const ChunkWave& wave, cudaStream_t stream);

/// Likewise for unpacking. The first keeps from nvCOMP every record whose state has a fault.
cudaError_t launch_list_chunks(const ChunkWave& wave, cudaStream_t stream);
cudaError_t launch_check_chunks(const ChunkWave& wave, cudaStream_t stream);
cudaError_t launch_report_faults(const ChunkWave& wave, cudaStream_t stream);

}  // namespace framewell::cuda
