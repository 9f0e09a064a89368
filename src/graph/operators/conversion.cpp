#include "graph/operators/registry.hpp"
#include "graph/operators/remap.hpp"

namespace framewell::graph {
namespace {

Value cast(const Call& call) {
  const std::optional<DataType> type = type_attribute(call.node, "to");
  require(type.has_value(), "it names no type");
  return call[0].as(*type);
}

/// A scale or a zero point, which is for the whole tensor, for each place on an axis, or for
/// blocks.
Symbol quantization_input(const Call& call, std::size_t index) {
  const Symbol given = call[index].as(DataType::float32);
  if (element_count(given->shape) == 1) return given.reshape({});
  const Shape& in = call.input(0).shape;
  const int axis = axis_of(call.node.integer("axis", 1), call.input(0).rank());
  const std::int64_t block = bounded(call.node.integer("block_size", 0), 0, "block size");
  Shape shape = block == 0 ? Shape(in.size(), 1) : in;
  shape[axis] = block == 0 ? in[axis] : divide_up(in[axis], block);
  if (block == 0) return given.reshape(shape);
  const Symbol blocks = places(call.builder, in[axis], axis, call.input(0).rank()) / block;
  return {call.builder, gathered_along(call.builder, given.reshape(shape), blocks, axis, in)};
}

Value quantize(const Call& call) {
  const DataType type = call.has(2)
                            ? call.input(2).type
                            : type_attribute(call.node, "output_dtype").value_or(DataType::uint8);
  require(!is_float(type) && size_of(type) <= 2, "it cannot quantize to {}", to_string(type));
  const double levels = size_of(type) == 1 ? 0x1p8 : 0x1p16;
  const double least = type == DataType::int8 || type == DataType::int16 ? -levels / 2 : 0;
  const Symbol steps =
      (call[0].as(DataType::float32) / quantization_input(call, 1)).apply(Op::round);
  return (call.has(2) ? steps + quantization_input(call, 2) : steps)
      .clamp(least, least + levels - 1)
      .as(type);
}

Value dequantize(const Call& call) {
  const Symbol x = call[0].as(DataType::float32);
  return ((call.has(2) ? x - quantization_input(call, 2) : x) * quantization_input(call, 1))
      .as(type_attribute(call.node, "output_dtype").value_or(call.input(1).type));
}

}  // namespace

Operators conversion_operators() {
  Operators operators = with_role(
      Role::elementwise, {{"Cast", cast},
                          {"CastLike", [](const Call& c) { return c[0].as(c.input(1).type); }},
                          {"DequantizeLinear", dequantize},
                          {"QuantizeLinear", quantize}});
  for (auto& entry : operators) {
    entry.second.screen = [](const Node& node) {
      for (const char* attribute : {"to", "output_dtype"}) type_attribute(node, attribute);
    };
  }
  return operators;
}

}  // namespace framewell::graph
