#include "codec/frame/cpu_coder.hpp"

#include <atomic>
#include <cstring>
#include <vector>

#include "codec/frame/cpu_tiles.hpp"
#include "core/shape.hpp"

namespace framewell::codec {
namespace {

/// Enough to outweigh handing them to a thread.
constexpr int tiles_for_a_turn = 4;
/// Packed before any is put in its place, which bounds the scratch memory.
constexpr int tiles_for_a_round = 512;

template <typename Work>
void for_each_tile(Team& team, int count, const Work& work) {
  team.run(divide_up(count, tiles_for_a_turn), [&](std::int64_t turn) {
    const int first = static_cast<int>(turn) * tiles_for_a_turn;
    for (int tile = first; tile < std::min(count, first + tiles_for_a_turn); ++tile) work(tile);
  });
}

void copy_planes(const FrameView& to, const FrameView& from, Stream& stream) {
  for (int plane = 0; plane < layout_of(to.format).planes; ++plane) {
    stream.copy_rows(const_cast<void*>(to.planes[plane].data), to.planes[plane].pitch,
                     from.planes[plane], plane_size(to, plane));
  }
}

Outcome pack_frame(const Task& task, Bench& bench) {
  const Tiling frame = tiling_of(task.frame);
  const Tiling previous = tiling_of(task.previous);
  const int tiles = frame.tiles();
  std::vector<PackedTile> round(std::min(tiles, tiles_for_a_round));
  auto* const scratch = reinterpret_cast<std::array<std::uint32_t, max_tile_words>*>(
      bench.scratch(std::ssize(round) * max_tile_words * 4));
  Header header = task.header;
  std::byte* const body = task.record + header_bytes;
  std::int64_t words = tiles;
  std::uint32_t fingerprint = 0;
  for (int first = 0; first < tiles && worth_coding(words, header); first += tiles_for_a_round) {
    const int count = std::min(tiles - first, tiles_for_a_round);
    for_each_tile(bench.team(), count, [&](int at) {
      round[at] = pack_tile(frame, previous, first + at, scratch[at].data());
    });
    for (int at = 0; at < count; ++at) {
      std::byte* const place = body + 4 * words;
      words += round[at].words;
      if (!worth_coding(words, header)) break;
      const auto end = static_cast<std::uint32_t>(words - tiles);
      std::memcpy(body + sizeof end * (first + at), &end, sizeof end);
      std::memcpy(place, scratch[at].data(), sizeof end * round[at].words);
      fingerprint += round[at].fingerprint;
    }
  }

  const std::int64_t used = conclude(header, words, fingerprint);
  if ((header.flags & is_stored) != 0) {
    copy_planes(dense_view(task.frame, body), task.frame, bench.stream());
  }
  std::fill(body + used, task.record + header.packed_bytes, std::byte{0});
  std::memcpy(task.record, &header, sizeof header);
  seal(task.record);
  return {.bytes = header.packed_bytes};
}

Fault unpack_frame(const Task& task, Bench& bench) {
  const Header& header = task.header;
  if (!body_is_intact(header, task.record)) return Fault::bad_checksum;
  const Tiling frame = tiling_of(task.frame);
  const Tiling previous = tiling_of(task.previous);
  const int tiles = frame.tiles();
  if (const Fault fault = frame_fault(header, tiles, previous.tiles() > 0); fault != Fault::none) {
    return fault;
  }
  const std::byte* const body = task.record + header_bytes;
  if ((header.flags & is_stored) != 0) {
    copy_planes(task.frame, dense_view(task.frame, body), bench.stream());
    return Fault::none;
  }

  const auto end_of = [&](int tile) {
    std::uint32_t end = 0;
    if (tile >= 0) std::memcpy(&end, body + sizeof end * tile, sizeof end);
    return end;
  };
  std::atomic<bool> damaged = false;
  std::atomic<std::uint32_t> fingerprint = 0;
  for_each_tile(bench.team(), tiles, [&](int tile) {
    const std::uint32_t begin = end_of(tile - 1);
    const std::uint32_t end = end_of(tile);
    std::optional<std::uint32_t> share;
    if (!damaged && tile_is_inside(begin, end, tiles, header)) {
      share = unpack_tile({body + 4 * (std::int64_t{tiles} + begin), sizeof end * (end - begin)},
                          header, frame, previous, tile);
    }
    if (!share) damaged = true;
    fingerprint += share.value_or(0);
  });
  if (damaged) return Fault::bad_body;
  const bool predicted = (header.flags & is_predicted) != 0;
  return predicted && fingerprint != header.detail ? Fault::wrong_previous : Fault::none;
}

class CpuFrameCoder final : public Coder {
 public:
  void pack(std::span<const Task> tasks, Outcome* outcomes, Bench& bench) override {
    for (const Task& task : tasks) *outcomes++ = pack_frame(task, bench);
  }

  void unpack(std::span<const Task> tasks, Outcome* outcomes, Bench& bench) override {
    for (const Task& task : tasks) {
      *outcomes++ = {task.header.unpacked_bytes, unpack_frame(task, bench)};
    }
  }
};

}  // namespace

std::unique_ptr<Coder> make_cpu_frame_coder() { return std::make_unique<CpuFrameCoder>(); }

}  // namespace framewell::codec
