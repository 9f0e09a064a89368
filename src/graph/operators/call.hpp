#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "graph/builder.hpp"
#include "graph/graph.hpp"
#include "graph/operators/symbol.hpp"

namespace framewell::graph {

/// One node being lowered.
struct Call {
  Builder& builder;
  const Node& node;
  int opset = 0;
  std::vector<const Value*> inputs;  ///< Null where omitted.
  std::vector<Use> uses;             ///< Of its outputs.

  bool has(std::size_t index) const { return index < inputs.size() && inputs[index] != nullptr; }
  const Value& input(std::size_t index) const;
  Symbol operator[](std::size_t index) const { return {builder, input(index)}; }
  /// The same, refusing integers.
  const Value& floats(std::size_t index) const;

  /// A constant input's elements.
  Shape integers(std::size_t index, const std::string& what) const;
  std::vector<double> numbers(std::size_t index, const std::string& what) const;
  /// From the attribute of older opsets, or else from the input that replaced it.
  std::optional<Shape> integers_or_attribute(std::size_t index, const std::string& name) const;

  Value apply(Op op, const std::vector<Value>& args) const { return builder.apply(op, args); }
  /// With a number as its second argument.
  Value apply(Op op, const Value& value, double number) const;
  /// Lowers another operator, of the newest opset, as a part of this one. `use` is its result's.
  Value run(const std::string& op, const std::vector<Value>& args, Attributes attributes = {},
            const Use& use = {}) const;
};

using Values = std::vector<Value>;

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> text, Args&&... args) {
  if (!holds) fail(ErrorCode::invalid_model, text, std::forward<Args>(args)...);
}

/// A string attribute that must be one of `choices`, and is the first by default.
std::string choice_of(const Node& node, const std::string& attribute,
                      const std::vector<std::string>& choices);

/// Nothing where it is absent or 0. Refuses the types that Framewell lacks.
std::optional<DataType> type_attribute(const Node& node, const std::string& attribute);

/// Counts a negative one from the end, and refuses one out of range.
int axis_of(std::int64_t axis, int rank);
/// Refuses repeats too.
std::vector<int> axes_of(const Shape& axes, int rank);

/// Refuses sizes and strides so large that sums and products of them could overflow.
std::int64_t bounded(std::int64_t value, std::int64_t least, const std::string& what);

}  // namespace framewell::graph
