#include "engine/check/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "graph/excerpt.hpp"

namespace framewell {
namespace {

/// Up to this many nodes are worth a trial each.
constexpr std::size_t most_thinned = 12;

/// The least count from 1 to `most` that `holds`, given that `most` does.
template <typename Holds>
std::size_t least_that(std::size_t most, Holds holds) {
  std::size_t too_few = 0;
  while (most - too_few > 1) {
    const std::size_t middle = (too_few + most) / 2;
    (holds(middle) ? most : too_few) = middle;
  }
  return most;
}

/// Without the nodes that the last one does not stand on.
NodeList leading_to_last(const graph::Graph& graph, const NodeList& nodes) {
  NodeList kept;
  std::set<std::string> read;
  for (auto index = nodes.rbegin(); index != nodes.rend(); ++index) {
    const graph::Node& node = graph.nodes[*index];
    const auto is_read = [&](const std::string& name) { return read.contains(name); };
    if (!kept.empty() && std::ranges::none_of(node.outputs, is_read)) continue;
    read.insert(node.inputs.begin(), node.inputs.end());
    kept.insert(kept.begin(), *index);
  }
  return kept;
}

}  // namespace

std::optional<DifferingLayer> find_first_difference(const Comparison& comparison, double error,
                                                    double tolerance, const Log& log) {
  const graph::Graph& graph = comparison.graph();
  std::map<NodeList, Comparison::Trial> trials;
  const auto trial = [&](const NodeList& nodes) {
    const auto [entry, first] = trials.try_emplace(nodes);
    if (first) {
      entry->second = comparison.trial(nodes);
      log.info("with {} layers from '{}' to '{}' on the GPU, the outputs' error is {:.2g}",
               nodes.size(), graph.nodes[nodes.front()].name, graph.nodes[nodes.back()].name,
               entry->second.output_error);
    }
    return entry->second;
  };
  NodeList nodes = graph::working_nodes(graph);
  if (nodes.empty()) return std::nullopt;

  // Well above the tolerance where there is room, so that mere rounding does not take the blame.
  double bar = std::sqrt(tolerance * std::min(error, std::max(1.0, tolerance)));
  const auto spoils = [&](const NodeList& some) { return trial(some).output_error > bar; };
  nodes.resize(least_that(nodes.size(), [&](std::size_t count) {
    return spoils({nodes.begin(), nodes.begin() + count});
  }));
  if (!spoils(nodes)) return std::nullopt;

  bar = std::min(trial(nodes).output_error, 1.0) / 2;
  if (const NodeList fewer = leading_to_last(graph, nodes); spoils(fewer)) nodes = fewer;
  const std::size_t kept = least_that(nodes.size(), [&](std::size_t count) {
    return spoils({nodes.end() - count, nodes.end()});
  });
  nodes.erase(nodes.begin(), nodes.end() - kept);
  for (std::size_t place = kept <= most_thinned ? kept - 1 : 0; place-- > 1;) {
    NodeList fewer = nodes;
    fewer.erase(fewer.begin() + place);
    if (spoils(fewer)) nodes = fewer;
  }

  const graph::Node& last = graph.nodes[nodes.back()];
  DifferingLayer layer{.name = last.name,
                       .op = last.op,
                       .error = trial(nodes).error,
                       .output_error = trial(nodes).output_error};
  nodes.pop_back();
  for (const std::size_t index : nodes) layer.together_with.push_back(graph.nodes[index].name);
  return layer;
}

}  // namespace framewell
