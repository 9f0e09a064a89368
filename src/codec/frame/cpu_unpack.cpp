#include <cstring>

#include "codec/frame/cpu_tiles.hpp"

namespace framewell::codec {
namespace {

/// A damaged strip can start at a tile's end, and take 31 bits for each sample from there.
constexpr int overrun_words = tile_rows<std::uint8_t> * strip_width + 2;

class BitReader {
 public:
  BitReader(const std::uint32_t* words, std::uint32_t position)
      : words_(words), position_(position) {}

  std::uint32_t position() const { return position_; }
  void skip(int bits) { position_ += bits; }
  std::uint32_t peek() const {
    const std::uint32_t* at = words_ + position_ / 32;
    return (std::uint64_t{at[0]} << 32 | at[1]) << (position_ % 32) >> 32;
  }

 private:
  const std::uint32_t* words_;
  std::uint32_t position_;
};

template <typename Sample>
using Rectangle = std::array<std::array<Sample, tile_width>, tile_rows<Sample>>;

template <typename Sample>
void write_picture(const Rectangle<Sample>& rectangle, const Sheet& tile) {
  std::array<SamplePlace<Sample>, tile_width> places;
  for (int at = 0; at < tile.row_samples && tile.components > 1; ++at) places[at] = {tile, at};
  for (int row = 0; row < tile.rows; ++row) {
    auto* const to = reinterpret_cast<Sample*>(tile.data + row * tile.pitch);
    if (tile.components == 1) {
      std::copy_n(rectangle[row].data(), tile.row_samples, to);
    } else {
      for (int at = 0; at < tile.row_samples; ++at) to[at] = places[at].in(rectangle[row].data());
    }
  }
}

template <typename Sample>
std::optional<std::uint32_t> unpack_tile_of(std::span<const std::byte> from, const Header& header,
                                            const Tiling& frame, const Tiling& previous,
                                            int index) {
  // The copy aligns the words, and spares the reader any check of where they end.
  std::array<std::uint32_t, max_tile_words + overrun_words> words;
  const std::uint32_t count = from.size() / 4;
  std::memcpy(words.data(), from.data(), from.size());
  std::fill_n(words.begin() + count, overrun_words, 0);
  const TileHead head = TileHead::of(words[0]);
  if (!head.fits<Sample>(count, header)) return std::nullopt;
  const int depth = sizeof(Sample) == 1 ? 8 : head.depth;

  const Sheet tile = frame.tile<Sample>(index);
  const Sheet before = head.predicted ? previous.tile<Sample>(index) : tile;
  Rectangle<Sample> rectangle;
  std::array<std::uint32_t, tile_rows<Sample>> lefts{};
  lefts.fill(head.first);
  BitReader reader(words.data(), head.first_strip_bit());
  std::uint32_t share = 0;
  for (int strip = 0; strip < strips; ++strip) {
    const std::uint32_t length =
        head.length_in(BitReader(words.data(), head.length_bit(strip)).peek());
    const std::uint32_t end = reader.position() + length;
    if (end > 32 * count) return std::nullopt;
    const StripSource<Sample> reference(before, strip);
    Predictor predictor(head.first);
    Activity<Sample> activity;
    Fingerprint fingerprint(index, strip);
    for (int row = 0; row < tile.rows; ++row) {
      const Cell<Sample> residuals = length == 0 ? 0 : read_group(depth, activity, reader);
      Group samples = predictor.restore(group_of<Sample>(residuals, depth), lefts[row]);
      lefts[row] = samples.back();
      if (head.predicted) {
        const Group earlier = row_of(reference, row);
        fingerprint.add(earlier);
        samples = undo_difference(samples, earlier);
      }
      const Cell<Sample> cell = cell_of<Sample>(samples);
      std::memcpy(&rectangle[row][strip * strip_width], &cell, sizeof cell);
    }
    if (reader.position() != end) return std::nullopt;
    if (head.predicted) share += fingerprint.value();
  }
  write_picture<Sample>(rectangle, tile);
  return share;
}

}  // namespace

std::optional<std::uint32_t> unpack_tile(std::span<const std::byte> from, const Header& header,
                                         const Tiling& frame, const Tiling& previous, int index) {
  return frame.wide ? unpack_tile_of<std::uint16_t>(from, header, frame, previous, index)
                    : unpack_tile_of<std::uint8_t>(from, header, frame, previous, index);
}

}  // namespace framewell::codec
