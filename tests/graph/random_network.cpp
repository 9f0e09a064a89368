#include "graph/random_network.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <set>

#include "core/elements.hpp"
#include "graph/random_draft.hpp"

namespace framewell::test {
namespace {

Drawn first_map(Draft& d) {
  const std::int64_t most = d.large() ? 44 : 14;
  const bool image = d.one_in(2);
  const Shape shape{d.among({1, 1, 1, 2}), image ? d.among({1, 3, 3}) : d.channels(),
                    d.between(3, most), d.between(3, most)};
  Drawn x{d.model.input("x", shape), shape};
  if (!image) return x;
  const std::int64_t side = d.among({3, 3, 7});
  const std::int64_t stride = d.between(1, 2);
  return dense_convolution(d, x, d.channels(), side, stride);
}

Drawn classifier(Draft& d, const Drawn& x) {
  const Drawn pooled = d.apply(d.one_in(4) ? "GlobalMaxPool" : "GlobalAveragePool", x);
  const Drawn features{d.apply("Flatten", pooled).name, {x.shape[0], x.shape[1]}};
  const Drawn logits = linear(d, features, d.channels());
  return d.one_in(2) ? d.apply("Softmax", logits) : logits;
}

/// As YOLO ends: cells of several sizes side by side, some of their values a softmax over bins.
Drawn detector(Draft& d, const Drawn& x) {
  const std::int64_t rows = x.shape[0];
  const std::int64_t bins = d.among({4, 16});
  const std::int64_t classes = d.between(1, 20);
  std::vector<Drawn> levels;
  for (const Drawn& map : {x, d.maps[d.between(0, std::ssize(d.maps) - 1)]}) {
    const Drawn y = d.concat(
        {dense_convolution(d, map, 4 * bins, 1), dense_convolution(d, map, classes, 1)}, 1);
    levels.push_back(d.reshape(y, {rows, y.shape[1], y.shape[2] * y.shape[3]}));
  }
  const std::vector<Drawn> parts = d.split(d.concat(levels, 2), 1, {4 * bins, classes});
  const std::int64_t cells = parts[0].shape[2];
  const Drawn odds =
      d.apply("Softmax", d.transpose(d.reshape(parts[0], {rows, 4, bins, cells}), {0, 2, 1, 3}), {},
              {{"axis", std::int64_t{1}}});
  const Drawn sides = d.apply("Conv", odds, {d.uniform({1, bins, 1, 1}, 0, 4)});
  return d.concat({d.reshape(sides, {rows, 4, cells}), d.apply("Sigmoid", parts[1])}, 1);
}

/// The maps that nothing reads, but for a dead branch now and then, and a few that something does.
void add_outputs(Draft& d) {
  std::set<std::string> read;
  for (const graph::Node& node : d.model.graph().nodes) {
    read.insert(node.inputs.begin(), node.inputs.end());
  }
  for (const Drawn& map : d.maps) {
    if (&map != &d.maps.back() && read.contains(map.name) != d.one_in(8)) continue;
    const auto end = d.one_in(2) ? nullptr : d.one_in(2) ? classifier : detector;
    const Drawn y = end != nullptr ? end(d, map) : map;
    d.model.output("y" + std::to_string(d.model.graph().outputs.size()), y.name);
  }
}

}  // namespace

ModelBuilder random_network(unsigned seed, NetworkSize size) {
  Draft d(seed, size);
  d.maps.push_back(first_map(d));
  const std::int64_t transformer_share = d.among({2, 5, 100});
  for (std::int64_t left = d.between(2, 6); left > 0; --left) {
    Drawn x = d.one_in(4) ? d.maps[d.between(0, std::ssize(d.maps) - 1)] : d.maps.back();
    if (x.shape[1] > (d.large() ? 320 : 48)) x = dense_convolution(d, x, d.channels(), 1);
    const Drawn y = d.one_in(transformer_share) ? token_block(d, x) : map_block(d, x);
    d.maps.push_back(y);
  }
  add_outputs(d);
  return std::move(d.model);
}

double worst_error(const Tensor& actual, const Tensor& expected) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (actual.shape() != expected.shape()) return infinity;
  const auto got = elements_of<double>(actual);
  const auto wanted = elements_of<double>(expected);
  double error = 0;
  double size = 1;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!std::isfinite(got[i] - wanted[i])) return infinity;
    error = std::max(error, std::abs(got[i] - wanted[i]));
    size = std::max(size, std::abs(wanted[i]));
  }
  return error / size;
}

std::vector<unsigned> test_seeds(unsigned count) {
  unsigned first = 0;
  if (const char* range = std::getenv("FRAMEWELL_TEST_SEEDS")) {
    const std::string text = range;
    first = std::stoul(text);
    count = std::stoul(text.substr(text.find('-') + 1)) - first + 1;
  }
  std::vector<unsigned> seeds(count);
  std::iota(seeds.begin(), seeds.end(), first);
  return seeds;
}

}  // namespace framewell::test
