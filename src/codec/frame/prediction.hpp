#pragma once

#include "codec/frame/arrangement.hpp"

namespace framewell::codec {

/// Goes down a strip, predicting each sample by the median of its left neighbour, its upper one,
/// and the plane through those and the corner.
class Predictor {
 public:
  /// All round the top and left of a tile lies its first sample.
  FRAMEWELL_HOST_DEVICE explicit Predictor(std::uint32_t border)
      : up_{border, border, border, border}, corner_(border) {}

  /// These take the last sample of the same row in the strip to the left.
  FRAMEWELL_HOST_DEVICE Group residuals(const Group& samples, std::uint32_t left) {
    Group result;
    FRAMEWELL_UNROLL
    for (int i = 0; i < strip_width; ++i) {
      result[i] = samples[i] - guess(i, i == 0 ? left : samples[i - 1]);
    }
    move_down(samples, left);
    return result;
  }

  FRAMEWELL_HOST_DEVICE Group restore(Group group, std::uint32_t left) {
    FRAMEWELL_UNROLL
    for (int i = 0; i < strip_width; ++i) group[i] += guess(i, i == 0 ? left : group[i - 1]);
    move_down(group, left);
    return group;
  }

 private:
  FRAMEWELL_HOST_DEVICE std::uint32_t guess(int i, std::uint32_t left) const {
    const std::uint32_t up = up_[i];
    const std::uint32_t corner = i == 0 ? corner_ : up_[i - 1];
    // The same as clamping left + up - corner, whose sum could overflow.
    return left + up - std::min(std::max(corner, std::min(left, up)), std::max(left, up));
  }

  FRAMEWELL_HOST_DEVICE void move_down(const Group& samples, std::uint32_t left) {
    up_ = samples;
    corner_ = left;
  }

  Group up_;
  std::uint32_t corner_;
};

/// Maps the residuals 0, -1, 1, -2... to 0, 1, 2, 3...
FRAMEWELL_HOST_DEVICE std::uint32_t fold(std::uint32_t residual, int depth) {
  const auto sign = static_cast<std::uint32_t>(static_cast<std::int32_t>(residual) >> 31);
  return ((residual << 1) ^ sign) >> (32 - depth);
}

/// The reverse, for four at once.
template <typename Sample>
FRAMEWELL_HOST_DEVICE Cell<Sample> unfold(Cell<Sample> folded) {
  constexpr Cell<Sample> all = (Cell<Sample>{1} << sample_bits<Sample>)-1;
  const Cell<Sample> signs = folded & (~Cell<Sample>{0} / all);
  return ((folded ^ signs) >> 1) ^ (signs * all);
}

/// Tells whether a frame is the one that another was predicted from.
class Fingerprint {
 public:
  FRAMEWELL_HOST_DEVICE Fingerprint(int tile, int strip) : value_(tile * strips + strip) {}

  FRAMEWELL_HOST_DEVICE void add(const Group& group) {
    FRAMEWELL_UNROLL
    for (const std::uint32_t sample : group) {
      value_ = ((value_ << 17 | value_ >> 15) ^ sample) * factor;
    }
  }

  /// Mixed once more, or the last samples would reach only the top bits, and could cancel in a sum.
  FRAMEWELL_HOST_DEVICE std::uint32_t value() const {
    const std::uint32_t mixed = (value_ ^ value_ >> 16) * factor;
    return mixed ^ mixed >> 15;
  }

 private:
  static constexpr std::uint32_t factor = 0x9E3779B1;

  std::uint32_t value_;
};

}  // namespace framewell::codec
