#include "graph/operators/call.hpp"

#include <algorithm>
#include <limits>

#include <framewell/limits.hpp>

#include "core/elements.hpp"
#include "graph/onnx_types.hpp"
#include "graph/operators/registry.hpp"

namespace framewell::graph {

const Value& Call::input(std::size_t index) const {
  require(has(index), "its input {} is missing", index + 1);
  return *inputs[index];
}

const Value& Call::floats(std::size_t index) const {
  const Value& value = input(index);
  if (compute_type(value.type) != DataType::float32) {
    fail(ErrorCode::unsupported, "its input is {}, not float32 or float16", to_string(value.type));
  }
  return value;
}

Shape Call::integers(std::size_t index, const std::string& what) const {
  return elements_of<std::int64_t>(builder.tensor(input(index), what));
}

std::vector<double> Call::numbers(std::size_t index, const std::string& what) const {
  return elements_of<double>(builder.tensor(input(index), what));
}

std::optional<Shape> Call::integers_or_attribute(std::size_t index, const std::string& name) const {
  if (const auto* values = node.find<Shape>(name)) return *values;
  if (has(index)) return integers(index, name);
  return std::nullopt;
}

Value Call::apply(Op op, const Value& value, double number) const {
  return builder.apply(op, {value, Builder::scalar(number, value.type)});
}

Value Call::run(const std::string& op, const std::vector<Value>& args, Attributes attributes,
                const Use& use) const {
  const Node part{op, node.name, {}, {node.name}, std::move(attributes)};
  Call call{builder, part, std::numeric_limits<int>::max(), {}, {use}};
  for (const Value& arg : args) call.inputs.push_back(&arg);
  return all_operators().at(op).lower(call).front();
}

std::string choice_of(const Node& node, const std::string& attribute,
                      const std::vector<std::string>& choices) {
  std::string chosen = node.get(attribute, choices.front());
  if (std::count(choices.begin(), choices.end(), chosen) == 0) {
    fail(ErrorCode::unsupported, "its {} is '{}'", attribute, chosen);
  }
  return chosen;
}

std::optional<DataType> type_attribute(const Node& node, const std::string& attribute) {
  const std::int64_t code = node.integer(attribute, 0);
  const std::optional<DataType> type = type_from_onnx(code);
  if (code != 0 && !type) fail(ErrorCode::unsupported, "it makes ONNX's type {}", code);
  return type;
}

int axis_of(std::int64_t axis, int rank) {
  require(axis >= -rank && axis < rank, "axis {} is outside a tensor of rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> axes_of(const Shape& axes, int rank) {
  require(axes.size() <= limits::tensor_rank, "it names {} axes", axes.size());
  std::vector<int> result;
  for (const std::int64_t axis : axes) {
    const int found = axis_of(axis, rank);
    require(std::count(result.begin(), result.end(), found) == 0, "axis {} is repeated", axis);
    result.push_back(found);
  }
  return result;
}

std::int64_t bounded(std::int64_t value, std::int64_t least, const std::string& what) {
  require(value >= least && value <= (1 << 24), "its {} of {} is out of range", what, value);
  return value;
}

}  // namespace framewell::graph
