#include "graph/order.hpp"

#include <queue>
#include <unordered_map>

#include "core/fail.hpp"

namespace framewell::graph {

void order_nodes(Graph& graph) {
  constexpr std::size_t given = -1;
  const std::size_t count = graph.nodes.size();
  std::unordered_map<std::string, std::size_t> producers;
  const auto define = [&](const std::string& name, std::size_t node) {
    if (!name.empty() && !producers.emplace(name, node).second) {
      fail(ErrorCode::invalid_model, "'{}' is defined twice", name);
    }
  };
  const auto producer = [&](const std::string& name) {
    const auto found = producers.find(name);
    if (found == producers.end()) fail(ErrorCode::invalid_model, "nothing defines '{}'", name);
    return found->second;
  };
  for (const TensorInfo& input : graph.inputs) define(input.name, given);
  for (const auto& constant : graph.constants) define(constant.first, given);
  for (std::size_t node = 0; node < count; ++node) {
    for (const std::string& name : graph.nodes[node].outputs) define(name, node);
  }
  for (const TensorInfo& output : graph.outputs) producer(output.name);

  std::vector<std::vector<std::size_t>> readers(count);
  std::vector<int> awaited(count, 0);
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t node = 0; node < count; ++node) {
    for (const std::string& name : graph.nodes[node].inputs) {
      if (name.empty() || producer(name) == given) continue;
      readers[producer(name)].push_back(node);
      ++awaited[node];
    }
    if (awaited[node] == 0) ready.push(node);
  }

  std::vector<Node> ordered;
  while (!ready.empty()) {
    const std::size_t node = ready.top();
    ready.pop();
    ordered.push_back(std::move(graph.nodes[node]));
    for (const std::size_t reader : readers[node]) {
      if (--awaited[reader] == 0) ready.push(reader);
    }
  }
  for (std::size_t node = 0; node < count; ++node) {
    if (awaited[node] > 0) {
      fail(ErrorCode::invalid_model, "the graph has a cycle at or before '{}'",
           graph.nodes[node].name);
    }
  }
  graph.nodes = std::move(ordered);
}

}  // namespace framewell::graph
