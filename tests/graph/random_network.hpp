#pragma once

#include "support/model_builder.hpp"

namespace framewell::test {

/// The interpreter takes a moment for a small one. A large one fills several of a kernel's tiles.
enum class NetworkSize { small, large };

/// The blocks that vision models are made of, on awkward shapes, in an order that the seed picks.
/// For inputs from -1 to 1, every value stays within a few orders of 1.
ModelBuilder random_network(unsigned seed, NetworkSize size = NetworkSize::small);

/// The worst element's error, as a share of the largest expected value or of 1, whichever is more.
/// Infinite for other shapes or a NaN. Unlike a norm, it shows one wrong element among many.
double worst_error(const Tensor& actual, const Tensor& expected);

/// `count` seeds from 0, unless FRAMEWELL_TEST_SEEDS names others, as in "1000-4000".
std::vector<unsigned> test_seeds(unsigned count);

}  // namespace framewell::test
