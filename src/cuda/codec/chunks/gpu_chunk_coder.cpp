#include "cuda/codec/chunks/gpu_chunk_coder.hpp"

#include "codec/chunks/layout.hpp"
#include "core/fail.hpp"
#include "cuda/codec/chunks/chunk_kernels.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/gpu.hpp"

namespace framewell::cuda {
namespace {

using codec::ChunkLayout;
using codec::Task;

/// nvCOMP gives a chunk one warp, so this many keep a multiprocessor busy. Its scratch memory grows
/// with a wave's bytes, so chunks above the usual size make shorter waves.
constexpr std::int64_t chunks_per_multiprocessor = 32;
constexpr std::int64_t usual_chunk_bytes = PackOptions{}.chunk_bytes;

constexpr std::size_t scratch_aligned(std::size_t bytes) {
  return (bytes + Nvcomp::scratch_alignment - 1) / Nvcomp::scratch_alignment *
         Nvcomp::scratch_alignment;
}

/// One call's records, cut into waves of equal length.
class ChunkWaves {
 public:
  ChunkWaves(const Gpu& gpu, std::span<const Task> tasks, codec::Outcome* outcomes,
             codec::Bench& bench, codec::Fault (*fault_of)(const Task&))
      : bench_(bench),
        records_(pinned<ChunkedRecord>(tasks.size())),
        states_(pinned<RecordState>(tasks.size())) {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const Task& task = tasks[i];
      records_[i] = {task.header, task.bytes, chunks_, fault_of(task)};
      states_[i] = {.record = task.record, .room = task.record_room, .outcome = &outcomes[i]};
      if (records_[i].fault != codec::Fault::none) continue;
      const ChunkLayout layout = ChunkLayout::of(task.header);
      chunks_ += layout.count();
      wave.batch.largest = std::max<std::size_t>(wave.batch.largest, layout.size_of(0));
      largest_record = std::max(largest_record, std::min(layout.bound(), task.record_room));
    }
    wave.record_count = static_cast<int>(tasks.size());
    // nvCOMP is not asked to size anything for no chunks, or for tiny ones.
    wave.batch.largest = std::max<std::size_t>(wave.batch.largest, codec::least_chunk_bytes);
    const std::int64_t full = gpu.properties().multiProcessorCount * chunks_per_multiprocessor;
    const auto most =
        std::clamp<std::int64_t>(full * usual_chunk_bytes / wave.batch.largest, 1, full);
    const std::int64_t waves = (chunks_ + most - 1) / most;
    wave.batch.count = waves == 0 ? 1 : static_cast<int>((chunks_ + waves - 1) / waves);
  }

  /// Gives the wave its memory, once its sizes are set, and uploads the tables.
  void start() {
    carve(bench_.scratch(carve(nullptr)));
    bench_.stream().copy(wave.records, records_.data(), std::ssize(std::as_bytes(records_)));
    bench_.stream().copy(wave.states, states_.data(), std::ssize(std::as_bytes(states_)));
  }

  void each(const auto& work) const {
    for (ChunkWave next = wave; next.first < chunks_; next.first += next.batch.count) {
      next.batch.count =
          static_cast<int>(std::min<std::int64_t>(next.batch.count, chunks_ - next.first));
      work(next);
    }
  }

  ChunkWave wave;  ///< The first.
  std::int64_t largest_record = 0;

 private:
  template <typename T>
  std::span<T> pinned(std::size_t count) {
    return {reinterpret_cast<T*>(bench_.pinned(count * sizeof(T))), count};
  }

  /// Returns the size of the whole, which is all that it finds for a null `scratch`.
  std::int64_t carve(std::byte* scratch) {
    std::size_t used = 0;
    const auto take = [&]<typename T>(T*& part, std::size_t count) {
      if (scratch != nullptr && count > 0) part = reinterpret_cast<T*>(scratch + used);
      used += scratch_aligned(count * sizeof(T));
    };
    ChunkBatch& batch = wave.batch;
    take(wave.records, records_.size());
    take(wave.states, states_.size());
    take(batch.inputs, batch.count);
    take(batch.input_bytes, batch.count);
    take(batch.outputs, batch.count);
    take(batch.output_room, batch.count);
    take(batch.output_bytes, batch.count);
    take(batch.statuses, batch.count);
    take(batch.temp, batch.temp_bytes);
    take(wave.slots, batch.count * wave.slot_bytes);
    take(wave.copies, batch.count * wave.copy_bytes);
    return static_cast<std::int64_t>(used);
  }

  codec::Bench& bench_;
  std::span<ChunkedRecord> records_;
  std::span<RecordState> states_;
  std::int64_t chunks_ = 0;
};

codec::Fault fault_in_header(const Task& task) {
  if ((task.header.flags & codec::has_checksum) == 0) {
    fail(ErrorCode::internal, "a record with no checksum was about to reach nvCOMP");
  }
  if (task.header.packed_bytes > task.record_room) return codec::Fault::cut_short;
  return codec::has_sound_chunks(task.header) ? codec::Fault::none : codec::Fault::bad_header;
}

class GpuChunkCoder final : public codec::Coder {
 public:
  explicit GpuChunkCoder(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {
    const Current current(*gpu_);
    lz4_ = Nvcomp::open(Codec::lz4);
    zstd_ = Nvcomp::open(Codec::zstd);
  }

  void pack(std::span<const Task> tasks, codec::Outcome* outcomes, codec::Bench& bench) override {
    if (tasks.empty()) return;
    const Current current(*gpu_);
    const Nvcomp& nvcomp = nvcomp_for(tasks);
    ChunkWaves waves(*gpu_, tasks, outcomes, bench, [](const Task&) { return codec::Fault::none; });
    ChunkWave& first = waves.wave;
    first.batch.temp_bytes = nvcomp.temp_to_pack(first.batch);
    first.slot_bytes = scratch_aligned(nvcomp.packed_bound(first.batch.largest));
    const auto misaligned = [&](const Task& task) {
      const auto address = reinterpret_cast<std::uintptr_t>(task.bytes);
      return (address | task.header.detail) % nvcomp.input_alignment() != 0;
    };
    if (std::any_of(tasks.begin(), tasks.end(), misaligned)) {
      first.copy_bytes = scratch_aligned(first.batch.largest);
    }
    waves.start();

    cudaStream_t stream = native(bench.stream());
    waves.each([&](const ChunkWave& wave) {
      check(launch_list_contents(wave, stream), "packing");
      nvcomp.pack(wave.batch, stream);
      check(launch_gather_chunks(wave, stream), "packing");
    });
    check(launch_close_records(first, stream), "packing");
    check(launch_seal(first.states, first.record_count, waves.largest_record, stream), "packing");
  }

  void unpack(std::span<const Task> tasks, codec::Outcome* outcomes, codec::Bench& bench) override {
    if (tasks.empty()) return;
    const Current current(*gpu_);
    const Nvcomp& nvcomp = nvcomp_for(tasks);
    ChunkWaves waves(*gpu_, tasks, outcomes, bench, fault_in_header);
    ChunkWave& first = waves.wave;
    first.batch.temp_bytes = nvcomp.temp_to_unpack(first.batch);
    first.slot_bytes = ChunkWave::stand_in_bytes;
    waves.start();

    cudaStream_t stream = native(bench.stream());
    check(launch_verify(first.states, first.record_count, waves.largest_record, stream),
          "unpacking");
    waves.each([&](const ChunkWave& wave) {
      check(launch_list_chunks(wave, stream), "unpacking");
      nvcomp.unpack(wave.batch, stream);
      check(launch_check_chunks(wave, stream), "unpacking");
    });
    check(launch_report_faults(first, stream), "unpacking");
  }

 private:
  const Nvcomp& nvcomp_for(std::span<const Task> tasks) const {
    return ChunkLayout::of(tasks.front().header).lz4 ? *lz4_ : *zstd_;
  }

  std::shared_ptr<Gpu> gpu_;
  std::unique_ptr<Nvcomp> lz4_;
  std::unique_ptr<Nvcomp> zstd_;
};

}  // namespace

std::unique_ptr<codec::Coder> make_chunk_coder(const std::shared_ptr<Device>& device,
                                               const Log& log) {
  try {
    return std::make_unique<GpuChunkCoder>(std::static_pointer_cast<Gpu>(device));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::device_unavailable) throw;
    log.info("LZ4 and Zstandard run on the CPU; install nvCOMP 5 to run them on the GPU ({})",
             error.what());
    return nullptr;
  }
}

}  // namespace framewell::cuda
