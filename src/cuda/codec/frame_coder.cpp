#include "cuda/codec/frame_coder.hpp"

#include <cstring>

#include "cuda/codec/frame_work.hpp"
#include "cuda/runtime/check.hpp"

namespace framewell::cuda {
namespace {

using codec::Bench;
using codec::Outcome;
using codec::Task;

/// A launch's tables, in GPU memory.
struct FrameTables {
  FrameWork* frames = nullptr;
  RecordState* records = nullptr;
  int count = 0;
  int most_tiles = 0;
  std::int64_t most_bytes = 0;
};

/// In one copy, which also zeroes the counters.
FrameTables upload_tables(std::span<const Task> tasks, Outcome* outcomes, bool with_progress,
                          Bench& bench) {
  FrameTables tables{.count = static_cast<int>(tasks.size())};
  std::vector<codec::Tiling> tilings;
  std::int64_t progress_words = 0;
  for (const Task& task : tasks) {
    const int tiles = tilings.emplace_back(codec::tiling_of(task.frame)).tiles();
    if (with_progress) progress_words += tiles;
    tables.most_tiles = std::max(tables.most_tiles, tiles);
    tables.most_bytes = std::max(tables.most_bytes, task.header.unpacked_bytes);
  }
  const std::int64_t records_at = tables.count * std::int64_t{sizeof(FrameWork)};
  const std::int64_t progress_at = records_at + tables.count * std::int64_t{sizeof(RecordState)};
  const std::int64_t bytes = progress_at + 4 * progress_words;
  std::byte* const host = bench.pinned(bytes);
  std::byte* const gpu = bench.scratch(bytes);
  tables.frames = reinterpret_cast<FrameWork*>(gpu);
  tables.records = reinterpret_cast<RecordState*>(gpu + records_at);

  auto* progress = reinterpret_cast<std::uint32_t*>(gpu + progress_at);
  for (int i = 0; i < tables.count; ++i) {
    const Task& task = tasks[i];
    const FrameView stored = codec::dense_view(task.frame, task.record + codec::header_bytes);
    new (host + i * sizeof(FrameWork)) FrameWork{.header = task.header,
                                                 .frame = tilings[i],
                                                 .previous = codec::tiling_of(task.previous),
                                                 .stored = codec::tiling_of(stored),
                                                 .state = tables.records + i,
                                                 .progress = progress};
    new (host + records_at + i * sizeof(RecordState))
        RecordState{task.record, task.record_room, outcomes + i};
    if (with_progress) progress += tilings[i].tiles();
  }
  std::memset(host + progress_at, 0, bytes - progress_at);
  bench.stream().copy(gpu, host, bytes);
  return tables;
}

class GpuFrameCoder final : public codec::Coder {
 public:
  explicit GpuFrameCoder(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {}

  void pack(std::span<const Task> tasks, Outcome* outcomes, Bench& bench) override {
    for_each_launch(tasks, outcomes, true, bench, [](const FrameTables& t, cudaStream_t stream) {
      check(launch_frame_packing(t.frames, t.count, t.most_tiles, stream), "packing frames");
      check(launch_seal(t.records, t.count, t.most_bytes, stream), "sealing records");
    });
  }

  void unpack(std::span<const Task> tasks, Outcome* outcomes, Bench& bench) override {
    for_each_launch(tasks, outcomes, false, bench, [](const FrameTables& t, cudaStream_t stream) {
      check(launch_verify(t.records, t.count, t.most_bytes, stream), "verifying records");
      check(launch_frame_unpacking(t.frames, t.count, t.most_tiles, stream), "unpacking frames");
    });
  }

 private:
  void for_each_launch(std::span<const Task> tasks, Outcome* outcomes, bool with_progress,
                       Bench& bench, void (*launch)(const FrameTables&, cudaStream_t)) const {
    const Current current(*gpu_);
    for (std::size_t first = 0; first < tasks.size(); first += frames_for_a_launch) {
      const std::size_t count = std::min<std::size_t>(frames_for_a_launch, tasks.size() - first);
      launch(upload_tables(tasks.subspan(first, count), outcomes + first, with_progress, bench),
             native(bench.stream()));
    }
  }

  std::shared_ptr<Gpu> gpu_;
};

}  // namespace

std::unique_ptr<codec::Coder> make_frame_coder(std::shared_ptr<Gpu> gpu) {
  return std::make_unique<GpuFrameCoder>(std::move(gpu));
}

}  // namespace framewell::cuda
