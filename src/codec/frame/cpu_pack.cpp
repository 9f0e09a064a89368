#include <cstring>

#include "codec/frame/cpu_tiles.hpp"
#include "codec/frame/survey.hpp"

namespace framewell::codec {
namespace {

template <typename Sample>
PackedTile pack_tile_of(const Tiling& frame, const Tiling& previous, int index, std::uint32_t* to) {
  const Sheet tile = frame.tile<Sample>(index);
  const Sheet before = previous.tiles() > 0 ? previous.tile<Sample>(index) : tile;
  TileHead head;
  const auto strip_at = [&](int strip) {
    return CodedStrip<StripSource<Sample>>{{tile, strip}, {before, strip}, head.predicted};
  };
  int gain = 0;
  for (int strip = 0; strip < strips && previous.tiles() > 0; ++strip) {
    gain += gain_from<StripSource<Sample>>({before, strip}, {tile, strip}, tile.rows);
  }
  head.predicted = gain > 0;
  for (int strip = 0; strip < strips; ++strip) {
    head.depth = std::max(head.depth, strip_at(strip).depth(tile.rows));
  }
  Fingerprint unused(0, 0);
  head.first = strip_at(0).arrange(strip_at(0).fetch(0), unused)[0];
  const int depth = sizeof(Sample) == 1 ? 8 : head.depth;

  // The lengths come first but are known last, so the strips start from where the longest end.
  std::uint32_t* const coded = to + 1 + max_length_bits;
  BitWriter<1> writer(coded);
  std::array<std::uint32_t, strips> lengths{};
  std::array<std::uint32_t, tile_rows<Sample>> lefts{};
  lefts.fill(head.first);
  PackedTile packed;
  for (int strip = 0; strip < strips; ++strip) {
    const CodedStrip<StripSource<Sample>> source = strip_at(strip);
    const BitWriter<1> start = writer;
    Predictor predictor(head.first);
    Activity<Sample> activity;
    Fingerprint fingerprint(index, strip);
    std::uint32_t any = 0;
    for (int row = 0; row < tile.rows; ++row) {
      const Group samples = source.arrange(source.fetch(row), fingerprint);
      any |= write_group(predictor.residuals(samples, lefts[row]), depth, activity, writer);
      lefts[row] = samples.back();
    }
    if (any == 0) writer = start;
    lengths[strip] = writer.position() - start.position();
    if (head.predicted) packed.fingerprint += fingerprint.value();
  }
  writer.finish();

  head.length_bits = 32 - leading_zeros(std::ranges::max(lengths));
  to[0] = head.word();
  BitWriter<1> table(to + 1);
  for (const std::uint32_t length : lengths) {
    if (head.length_bits > 0) table.put(length, head.length_bits);
  }
  const std::uint32_t coded_words = (writer.position() + 31) / 32;
  std::memmove(to + 1 + head.length_bits, coded, coded_words * sizeof *coded);
  packed.words = 1 + head.length_bits + coded_words;
  return packed;
}

}  // namespace

PackedTile pack_tile(const Tiling& frame, const Tiling& previous, int index, std::uint32_t* to) {
  return frame.wide ? pack_tile_of<std::uint16_t>(frame, previous, index, to)
                    : pack_tile_of<std::uint8_t>(frame, previous, index, to);
}

}  // namespace framewell::codec
