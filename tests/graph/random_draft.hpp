#pragma once

#include <initializer_list>
#include <random>

#include "graph/random_network.hpp"

namespace framewell::test {

/// A tensor of a network that is being drawn.
struct Drawn {
  std::string name;
  Shape shape;
};

/// A random network in the making, and the layers that know their shapes.
class Draft {
 public:
  using Attributes = ModelBuilder::Attributes;
  using Names = std::vector<std::string>;

  Draft(unsigned seed, NetworkSize size) : random_(seed), large_(size == NetworkSize::large) {}

  bool large() const { return large_; }
  /// The standard's distributions differ between libraries, and a seed must not.
  std::int64_t between(std::int64_t least, std::int64_t most);
  bool one_in(std::int64_t count) { return between(1, count) == 1; }
  std::int64_t among(std::initializer_list<std::int64_t> choices);
  /// Mostly what tensor cores like, and sometimes odd.
  std::int64_t channels();

  std::string uniform(const Shape& shape, float low, float high);
  /// A node whose result has the shape of `x`, which is its first input.
  Drawn apply(const std::string& op, const Drawn& x, Names others = {},
              const Attributes& attributes = {});
  Drawn reshape(const Drawn& x, const Shape& shape);
  Drawn transpose(const Drawn& x, const Shape& order);
  Drawn slice(const Drawn& x, std::int64_t axis, std::int64_t first, std::int64_t count,
              std::int64_t step = 1);
  Drawn concat(const std::vector<Drawn>& parts, std::int64_t axis);
  std::vector<Drawn> split(const Drawn& x, std::int64_t axis, const Shape& sizes);
  Drawn mean(const Drawn& x, const Shape& axes);
  Drawn product(const Drawn& left, const Drawn& right);
  /// Any of the usual ones, as exporters spell them, or none. Its channels are on `axis`.
  Drawn activation(const Drawn& x, std::int64_t axis);

  ModelBuilder model;
  std::vector<Drawn> maps;  ///< Those of [N,C,H,W] that later blocks may read.

 private:
  std::mt19937 random_;
  bool large_;
};

/// These take a map and give one.
Drawn map_block(Draft& draft, const Drawn& x);
Drawn token_block(Draft& draft, const Drawn& x);

Drawn dense_convolution(Draft& draft, const Drawn& x, std::int64_t to, std::int64_t side,
                        std::int64_t stride = 1);
/// Along the last axis.
Drawn linear(Draft& draft, const Drawn& x, std::int64_t to);

}  // namespace framewell::test
