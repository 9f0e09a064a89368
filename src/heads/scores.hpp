#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "core/host_device.hpp"
#include "heads/head_spec.hpp"

namespace framewell::heads {

FRAMEWELL_HOST_DEVICE bool is_finite(float value) { return fabsf(value) <= FLT_MAX; }

FRAMEWELL_HOST_DEVICE float sigmoid(float logit) { return 1 / (1 + expf(-logit)); }

/// Greater for the better score and, between equal scores, for the earlier index. So a list has one
/// order on every device. It is never 0 for a finite score.
using Rank = unsigned long long;

FRAMEWELL_HOST_DEVICE Rank rank_of(float score, int index) {
  const float unsigned_zero = score == 0 ? 0.0F : score;
  const auto bits = __builtin_bit_cast(std::uint32_t, unsigned_zero);
  const std::uint32_t ordered = (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
  return Rank{ordered} << 32 | ~static_cast<std::uint32_t>(index);
}

FRAMEWELL_HOST_DEVICE int index_of(Rank rank) {
  return static_cast<int>(~static_cast<std::uint32_t>(rank));
}

/// The classes that a request wants, one bit each.
struct ClassFilter {
  const std::uint32_t* words = nullptr;

  FRAMEWELL_HOST_DEVICE bool allows(int class_id) const {
    return (words[class_id / 32] >> class_id % 32 & 1) != 0;
  }
};

constexpr int filter_words(int classes) { return (classes + 31) / 32; }

/// Of a classifier's finite values.
struct Spread {
  float least = FLT_MAX;
  float greatest = -FLT_MAX;
  float sum = 0;
};

FRAMEWELL_HOST_DEVICE Spread spread_of(float value) {
  return is_finite(value) ? Spread{value, value, value} : Spread();
}

FRAMEWELL_HOST_DEVICE Spread join(const Spread& a, const Spread& b) {
  return {fminf(a.least, b.least), fmaxf(a.greatest, b.greatest), a.sum + b.sum};
}

FRAMEWELL_HOST_DEVICE float softmax_term(float value, const Spread& spread) {
  return is_finite(value) ? expf(value - spread.greatest) : 0;
}

FRAMEWELL_HOST_DEVICE Activation resolve(Activation activation, const Spread& spread) {
  if (activation != Activation::automatic) return activation;
  // Wide enough for a thousand probabilities that were each rounded to float16.
  const bool probabilities = spread.least >= 0 && fabsf(spread.sum - 1) < 0.01F;
  return probabilities ? Activation::none : Activation::softmax;
}

/// Softmax needs the greatest value, and the sum of exp(value - greatest) over all values.
FRAMEWELL_HOST_DEVICE float activate(Activation activation, float value, float greatest,
                                     float total) {
  if (activation == Activation::softmax) return expf(value - greatest) / total;
  return activation == Activation::sigmoid ? sigmoid(value) : value;
}

/// The class that a recogniser gives between characters.
inline constexpr int ctc_blank = 0;

/// Whether a step's best class starts a character. -1 is no class, as before the first step.
FRAMEWELL_HOST_DEVICE bool starts_character(int class_id, int previous) {
  return class_id > ctc_blank && class_id != previous;
}

/// What brings a vector to unit length. One with no direction stays as it is.
FRAMEWELL_HOST_DEVICE double unit_factor(double sum_of_squares) {
  return sum_of_squares > 0 && sum_of_squares <= DBL_MAX ? 1 / sqrt(sum_of_squares) : 1;
}

}  // namespace framewell::heads
