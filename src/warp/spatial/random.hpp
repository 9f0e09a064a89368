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

/// In [-1, 1).
FRAMEWELL_SPATIAL float noise_at(std::uint64_t key, std::int64_t index) {
  return static_cast<float>(static_cast<std::int32_t>(random_bits(key, index) >> 32) >> 8) *
         0x1p-23F;
}

}  // namespace framewell::warp
