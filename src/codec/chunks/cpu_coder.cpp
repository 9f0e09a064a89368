#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <atomic>
#include <vector>

#include "codec/chunks/chunks.hpp"
#include "codec/chunks/layout.hpp"
#include "core/fail.hpp"

namespace framewell::codec {
namespace {

/// One thread's use of the two libraries.
class ChunkWorker {
 public:
  /// Into room for the chunk as stored. Returns how much of that it took.
  std::int64_t pack(const ChunkLayout& layout, std::byte* to, const std::byte* from,
                    std::int64_t size) {
    const std::int64_t packed = layout.lz4 ? pack_lz4(to, from, size) : pack_zstd(to, from, size);
    if (packed > 0) return packed;
    layout.store(to, from, size, true, std::memcpy);
    return layout.stored_bytes(size);
  }

  bool unpack(bool lz4, std::byte* to, std::int64_t size, const PackedChunk& from) {
    if (from.data == nullptr) return false;
    if (from.plain) {
      std::memcpy(to, from.data, size);
      return true;
    }
    if (lz4) {
      return size == LZ4_decompress_safe(reinterpret_cast<const char*>(from.data),
                                         reinterpret_cast<char*>(to), static_cast<int>(from.bytes),
                                         static_cast<int>(size));
    }
    if (!unpacking_) unpacking_.reset(ZSTD_createDCtx());
    if (!unpacking_) throw std::bad_alloc();
    return static_cast<std::size_t>(size) ==
           ZSTD_decompressDCtx(unpacking_.get(), to, size, from.data, from.bytes);
  }

 private:
  /// These two give zero for a chunk that does not shrink.
  static std::int64_t pack_lz4(std::byte* to, const std::byte* from, std::int64_t size) {
    const int packed = LZ4_compress_default(reinterpret_cast<const char*>(from),
                                            reinterpret_cast<char*>(to + lz4_word_bytes),
                                            static_cast<int>(size), static_cast<int>(size) - 1);
    put_number(to, packed, lz4_word_bytes);
    return packed > 0 ? lz4_word_bytes + packed : 0;
  }

  std::int64_t pack_zstd(std::byte* to, const std::byte* from, std::int64_t size) {
    if (!packing_) packing_.reset(ZSTD_createCCtx());
    if (!packing_) throw std::bad_alloc();
    const std::size_t packed =
        ZSTD_compressCCtx(packing_.get(), to, size, from, size, ZSTD_CLEVEL_DEFAULT);
    const ZSTD_ErrorCode code = ZSTD_getErrorCode(packed);
    if (code == ZSTD_error_no_error) return static_cast<std::int64_t>(packed);
    if (code == ZSTD_error_dstSize_tooSmall) return 0;
    fail(code == ZSTD_error_memory_allocation ? ErrorCode::out_of_memory : ErrorCode::internal,
         "libzstd failed to pack: {}", ZSTD_getErrorName(packed));
  }

  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> packing_{nullptr, ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> unpacking_{nullptr, ZSTD_freeDCtx};
};

/// Each chunk is first packed where it would lie if none shrank, so packing needs no scratch.
std::byte* slot_of(const Task& task, const ChunkLayout& layout, std::int64_t chunk) {
  return task.record + layout.chunks_at() + chunk * layout.stored_bytes(layout.chunk_bytes);
}

/// Moves the chunks together, and turns the table's sizes into ends. Returns the record's size.
std::int64_t close_up(const Task& task) {
  const ChunkLayout layout = ChunkLayout::of(task.header);
  std::int64_t end = layout.chunks_at();
  for (std::int64_t chunk = 0; chunk < layout.count(); ++chunk) {
    std::byte* entry = task.record + ChunkLayout::entry_at(chunk);
    const auto size = load_unaligned<std::int64_t>(entry);
    std::memmove(task.record + end, slot_of(task, layout, chunk), size);
    end += size;
    put_number(entry, end, ChunkLayout::entry_bytes);
  }
  return layout.close(task.record, task.header, end);
}

Fault fault_before_decoding(const Task& task) {
  if (task.header.packed_bytes > task.record_room) return Fault::cut_short;
  if (!has_sound_chunks(task.header)) return Fault::bad_header;
  return body_is_intact(task.header, task.record) ? Fault::none : Fault::bad_checksum;
}

class CpuChunkCoder final : public Coder {
 public:
  void pack(std::span<const Task> tasks, Outcome* outcomes, Bench& bench) override {
    std::fill_n(outcomes, tasks.size(), Outcome{});
    each_chunk(
        tasks, outcomes, bench.team(), [](ChunkWorker& worker, const Task& task, auto chunk) {
          const ChunkLayout layout = ChunkLayout::of(task.header);
          const std::int64_t size =
              worker.pack(layout, slot_of(task, layout, chunk),
                          task.bytes + chunk * layout.chunk_bytes, layout.size_of(chunk));
          put_number(task.record + ChunkLayout::entry_at(chunk), size, ChunkLayout::entry_bytes);
          return true;
        });
    bench.team().run(std::ssize(tasks), [&](std::int64_t i) {
      outcomes[i].bytes = close_up(tasks[i]);
      seal(tasks[i].record);
    });
  }

  void unpack(std::span<const Task> tasks, Outcome* outcomes, Bench& bench) override {
    bench.team().run(std::ssize(tasks), [&](std::int64_t i) {
      outcomes[i] = {tasks[i].header.unpacked_bytes, fault_before_decoding(tasks[i])};
    });
    each_chunk(tasks, outcomes, bench.team(),
               [](ChunkWorker& worker, const Task& task, auto chunk) {
                 const ChunkLayout layout = ChunkLayout::of(task.header);
                 return worker.unpack(layout.lz4, task.bytes + chunk * layout.chunk_bytes,
                                      layout.size_of(chunk),
                                      layout.find(task.record, task.header.packed_bytes, chunk));
               });
  }

 private:
  /// Of the tasks that have no fault yet. `work` returns false to give its task one.
  void each_chunk(std::span<const Task> tasks, Outcome* outcomes, Team& team,
                  bool (*work)(ChunkWorker&, const Task&, std::int64_t)) {
    firsts_.assign(1, 0);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const bool sound = outcomes[i].fault == Fault::none;
      firsts_.push_back(firsts_.back() + (sound ? ChunkLayout::of(tasks[i].header).count() : 0));
    }
    workers_.resize(team.size());
    std::atomic<std::int64_t> next = 0;
    team.run(std::min<std::int64_t>(team.size(), firsts_.back()), [&](std::int64_t worker) {
      std::size_t task = 0;
      for (std::int64_t chunk = next++; chunk < firsts_.back(); chunk = next++) {
        while (chunk >= firsts_[task + 1]) ++task;
        const std::atomic_ref fault(outcomes[task].fault);
        if (fault == Fault::none && !work(workers_[worker], tasks[task], chunk - firsts_[task])) {
          fault = Fault::bad_body;
        }
      }
    });
  }

  std::vector<ChunkWorker> workers_;
  std::vector<std::int64_t> firsts_;  ///< Each task's first chunk, counted through the batch.
};

}  // namespace

std::int64_t chunks_bound(Codec codec, std::int64_t bytes, std::int64_t chunk_bytes) {
  return ChunkLayout{codec == Codec::lz4, bytes, chunk_bytes}.bound();
}

std::unique_ptr<Coder> make_cpu_chunk_coder() { return std::make_unique<CpuChunkCoder>(); }

}  // namespace framewell::codec
