#pragma once

#include <string>
#include <unordered_map>

#include "graph/builder.hpp"
#include "graph/graph.hpp"

namespace framewell::graph {

/// For a Builder: enough to reshape, convert and scale every weight, and for tables such as
/// position embeddings.
std::int64_t constant_budget(const Graph& graph);

/// The values of one graph or branch, by name, as its nodes are lowered in turn.
class Scope {
 public:
  Scope(Builder& builder, const Graph& graph, std::unordered_map<std::string, Use> uses);

  void define(const std::string& name, Value value) { values_[name] = std::move(value); }
  bool defines(const std::string& name) const { return values_.contains(name); }
  const Value& at(const std::string& name) const;
  /// Its errors do not name the node.
  void lower(const Node& node);

 private:
  Builder& builder_;
  int opset_;
  std::unordered_map<std::string, Use> uses_;
  std::unordered_map<std::string, Value> values_;
};

}  // namespace framewell::graph
