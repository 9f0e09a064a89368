#pragma once

#include "codec/frame/prediction.hpp"

/// What the packer learns of a strip before it codes the tile.
namespace framewell::codec {

/// About a quarter of the bits that a row takes.
template <typename Sample>
FRAMEWELL_HOST_DEVICE int rough_cost(const Group& upper, const Group& row) {
  Predictor predictor(upper[0]);
  predictor.residuals(upper, upper[0]);
  std::uint32_t sum = 0;
  FRAMEWELL_UNROLL
  for (const std::uint32_t residual : predictor.residuals(row, upper[0])) {
    sum += fold(residual, sample_bits<Sample>);
  }
  return 32 - leading_zeros(sum);
}

/// Above zero if the strip's difference from the previous frame is cheaper, by every fourth row.
template <typename Source>
FRAMEWELL_HOST_DEVICE int gain_from(const Source& previous, const Source& source, int rows) {
  using Sample = typename Source::Sample;
  int gain = 0;
  for (int row = 1; row < rows; row += 4) {
    const Group upper = row_of(source, row - 1);
    const Group lower = row_of(source, row);
    gain += rough_cost<Sample>(upper, lower) -
            rough_cost<Sample>(difference(upper, row_of(previous, row - 1)),
                               difference(lower, row_of(previous, row)));
  }
  return gain;
}

/// The samples that are coded: the strip's own, or their differences from the previous frame's.
template <typename Source>
struct CodedStrip {
  using Sample = typename Source::Sample;
  struct Fetched {
    typename Source::Fetched own;
    typename Source::Fetched before;
  };

  Source source;
  Source previous;
  bool predicted = false;

  FRAMEWELL_HOST_DEVICE Fetched fetch(int row) const {
    Fetched fetched{.own = source.fetch(row)};
    if (predicted) fetched.before = previous.fetch(row);
    return fetched;
  }

  FRAMEWELL_HOST_DEVICE Group arrange(const Fetched& fetched, Fingerprint& fingerprint) const {
    const Group own = source.arrange(fetched.own);
    if (!predicted) return own;
    const Group before = previous.arrange(fetched.before);
    fingerprint.add(before);
    return difference(own, before);
  }

  /// How many top bits are in use. P010 has 10, and so packs as well as 10-bit samples do.
  FRAMEWELL_HOST_DEVICE int depth(int rows) const {
    if constexpr (sizeof(Sample) == 1) return 8;
    Fingerprint unused(0, 0);
    std::uint32_t used = 1U << 24;
    for (int index = 0; index < rows; ++index) {
      FRAMEWELL_UNROLL
      for (const std::uint32_t sample : arrange(fetch(index), unused)) used |= sample;
    }
    return leading_zeros(used & (0 - used)) + 1;
  }
};

}  // namespace framewell::codec
