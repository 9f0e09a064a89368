#include "cuda/codec/chunks/chunk_kernels.hpp"

#include "codec/chunks/layout.hpp"

namespace framewell::cuda {
namespace {

using codec::ChunkLayout;
using codec::Fault;

constexpr int chunk_threads = 256;

/// A chunk of a wave, as its record sees it.
struct ChunkPlace {
  ChunkedRecord& record;
  const RecordState& state;
  ChunkLayout layout;
  std::int64_t index;

  __device__ std::byte* contents() const { return record.contents + index * layout.chunk_bytes; }
  __device__ std::int64_t size() const { return layout.size_of(index); }
};

__device__ ChunkPlace place_of(const ChunkWave& wave, int chunk) {
  // The last record that starts here or before, since those with no chunks share a start.
  int low = 0;
  for (int high = wave.record_count; high - low > 1;) {
    const int middle = low + (high - low) / 2;
    (wave.records[middle].first <= wave.first + chunk ? low : high) = middle;
  }
  ChunkedRecord& record = wave.records[low];
  return {record, wave.states[low], ChunkLayout::of(record.header),
          wave.first + chunk - record.first};
}

struct CopyByBlock {
  __device__ void operator()(std::byte* __restrict__ to, const std::byte* __restrict__ from,
                             std::int64_t bytes) const {
#pragma unroll 8
    for (int i = threadIdx.x; i < bytes; i += chunk_threads) to[i] = from[i];
  }
};

__device__ int thread_in_grid() { return blockIdx.x * chunk_threads + threadIdx.x; }

__global__ void list_contents(ChunkWave wave) {
  const int chunk = blockIdx.x;
  const ChunkPlace place = place_of(wave, chunk);
  std::byte* input = place.contents();
  if (wave.copies != nullptr) {
    input = wave.copies + chunk * wave.copy_bytes;
    CopyByBlock()(input, place.contents(), place.size());
  }
  if (threadIdx.x != 0) return;
  wave.batch.inputs[chunk] = input;
  wave.batch.input_bytes[chunk] = place.size();
  wave.batch.outputs[chunk] = wave.slots + chunk * wave.slot_bytes;
}

__device__ bool has_shrunk(const ChunkBatch& batch, int chunk) {
  return batch.statuses[chunk] == nvcompSuccess &&
         batch.output_bytes[chunk] < batch.input_bytes[chunk];
}

__device__ unsigned bytes_in_record(const ChunkBatch& batch, const ChunkLayout& layout, int chunk) {
  return has_shrunk(batch, chunk) ? layout.word_bytes() + batch.output_bytes[chunk]
                                  : layout.stored_bytes(batch.input_bytes[chunk]);
}

/// Each block sums for itself the sizes before its chunk. A wave is too short to repay a scan.
__global__ void gather_chunks(ChunkWave wave) {
  const int chunk = blockIdx.x;
  const ChunkPlace place = place_of(wave, chunk);
  const ChunkLayout& layout = place.layout;
  const int earlier = static_cast<int>(std::min<std::int64_t>(place.index, chunk));

  __shared__ unsigned before;
  if (threadIdx.x == 0) before = 0;
  __syncthreads();
  unsigned sum = 0;
  for (int other = chunk - earlier + threadIdx.x; other < chunk; other += chunk_threads) {
    sum += bytes_in_record(wave.batch, layout, other);
  }
  atomicAdd(&before, sum);
  __syncthreads();

  std::byte* record = place.state.record;
  const std::int64_t begin = layout.begin_of(record, place.index - earlier) + before;
  if (threadIdx.x == 0) {
    codec::put_number(record + ChunkLayout::entry_at(place.index),
                      begin + bytes_in_record(wave.batch, layout, chunk), ChunkLayout::entry_bytes);
  }
  if (!has_shrunk(wave.batch, chunk)) {
    layout.store(record + begin, place.contents(), place.size(), threadIdx.x == 0, CopyByBlock());
    return;
  }
  const std::size_t bytes = wave.batch.output_bytes[chunk];
  if (threadIdx.x == 0) codec::put_number(record + begin, bytes, layout.word_bytes());
  CopyByBlock()(record + begin + layout.word_bytes(), wave.slots + chunk * wave.slot_bytes, bytes);
}

__global__ void close_records(ChunkWave wave) {
  const int i = thread_in_grid();
  if (i >= wave.record_count) return;
  const ChunkLayout layout = ChunkLayout::of(wave.records[i].header);
  std::byte* record = wave.states[i].record;
  layout.close(record, wave.records[i].header, layout.begin_of(record, layout.count()));
}

/// The host has fixed the batch's length, so a chunk that nvCOMP must not see gives its place to
/// one that holds a single zero.
__device__ void list_stand_in(const ChunkWave& wave, int chunk, bool lz4) {
  std::byte* slot = wave.slots + chunk * wave.slot_bytes;
  const ChunkLayout layout{.lz4 = false};
  if (lz4) {
    codec::put_number(slot, 0x10, 2);
  } else {
    layout.store(slot, slot, 1, true, [](std::byte* to, auto...) { *to = std::byte{0}; });
  }
  wave.batch.inputs[chunk] = slot;
  wave.batch.input_bytes[chunk] = lz4 ? 2 : layout.stored_bytes(1);
  wave.batch.outputs[chunk] = slot + ChunkWave::stand_in_bytes / 2;
  wave.batch.output_room[chunk] = 1;
}

__global__ void list_chunks(ChunkWave wave) {
  const int chunk = blockIdx.x;
  const ChunkPlace place = place_of(wave, chunk);
  codec::PackedChunk packed;
  if (place.state.fault == Fault::none) {
    packed = place.layout.find(place.state.record, place.record.header.packed_bytes, place.index);
  }
  if (packed.plain) CopyByBlock()(place.contents(), packed.data, packed.bytes);
  if (threadIdx.x != 0) return;
  if (packed.data == nullptr) place.record.fault = Fault::bad_body;
  if (packed.data == nullptr || packed.plain) {
    list_stand_in(wave, chunk, place.layout.lz4);
    return;
  }
  wave.batch.inputs[chunk] = packed.data;
  wave.batch.input_bytes[chunk] = packed.bytes;
  wave.batch.outputs[chunk] = place.contents();
  wave.batch.output_room[chunk] = place.size();
}

__global__ void check_chunks(ChunkWave wave) {
  const int chunk = thread_in_grid();
  const ChunkBatch& batch = wave.batch;
  if (chunk < batch.count && (batch.statuses[chunk] != nvcompSuccess ||
                              batch.output_bytes[chunk] != batch.output_room[chunk])) {
    place_of(wave, chunk).record.fault = Fault::bad_body;
  }
}

__global__ void report_faults(ChunkWave wave) {
  const int i = thread_in_grid();
  if (i < wave.record_count && wave.states[i].fault == Fault::none &&
      wave.records[i].fault != Fault::none) {
    wave.states[i].outcome->fault = wave.records[i].fault;
  }
}

cudaError_t launch_blocks(void (*kernel)(ChunkWave), int blocks, const ChunkWave& wave,
                          cudaStream_t stream) {
  kernel<<<blocks, chunk_threads, 0, stream>>>(wave);
  return cudaGetLastError();
}

int blocks_for_threads(int threads) { return (threads + chunk_threads - 1) / chunk_threads; }

}  // namespace

cudaError_t launch_list_contents(const ChunkWave& wave, cudaStream_t stream) {
  return launch_blocks(list_contents, wave.batch.count, wave, stream);
}

cudaError_t launch_gather_chunks(const ChunkWave& wave, cudaStream_t stream) {
  return launch_blocks(gather_chunks, wave.batch.count, wave, stream);
}

cudaError_t launch_close_records(const ChunkWave& wave, cudaStream_t stream) {
  return launch_blocks(close_records, blocks_for_threads(wave.record_count), wave, stream);
}

cudaError_t launch_list_chunks(const ChunkWave& wave, cudaStream_t stream) {
  return launch_blocks(list_chunks, wave.batch.count, wave, stream);
}

cudaError_t launch_check_chunks(const ChunkWave& wave, cudaStream_t stream) {
  return launch_blocks(check_chunks, blocks_for_threads(wave.batch.count), wave, stream);
}

cudaError_t launch_report_faults(const ChunkWave& wave, cudaStream_t stream) {
  return launch_blocks(report_faults, blocks_for_threads(wave.record_count), wave, stream);
}

}  // namespace framewell::cuda
