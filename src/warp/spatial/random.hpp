#pragma once

#include "warp/spatial/array.hpp"

namespace framewell::warp {

/// Number `index` of the SplitMix64 sequence that starts from `key`. It has no state, so any
/// thread of any device draws the same. Users keep seeds, so it must never change.
FRAMEWELL_SPATIAL std::uint64_t random_bits(std::uint64_t key, std::uint64_t index) {
  std::uint64_t bits = key + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

/// Scrambled, so that no two seeds give one sequence shifted.
inline std::uint64_t noise_key(std::uint64_t seed) { return random_bits(seed, 0); }

/// One draw gives four values, of 16 bits each.
FRAMEWELL_SPATIAL float noise_from(std::uint64_t bits, int quarter) {
  return static_cast<float>(static_cast<std::int16_t>(bits >> 16 * quarter)) * 0x1p-15F + 0x1p-16F;
}

/// Between -1 and 1.
FRAMEWELL_SPATIAL float noise_at(std::uint64_t key, std::uint64_t index) {
  return noise_from(random_bits(key, index / 4), static_cast<int>(index % 4));
}

}  // namespace framewell::warp
