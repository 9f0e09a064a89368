#include <algorithm>

#include "core/elements.hpp"
#include "graph/operators/registry.hpp"
#include "graph/operators/remap.hpp"
#include "graph/operators/window.hpp"

namespace framewell::graph {
namespace {

std::optional<Op> joining_of(const Node& node) {
  const std::string name = choice_of(node, "reduction", {"none", "add", "mul", "max", "min"});
  if (name == "none") return std::nullopt;
  if (name == "add") return Op::add;
  return name == "mul" ? Op::multiply : name == "max" ? Op::maximum : Op::minimum;
}

/// For each place along the axis, the last update that goes there, or -1.
Value known_writers(Builder& builder, const Value& indices, int axis, std::int64_t side) {
  Shape shape = indices.shape;
  shape[axis] = side;
  const View table =
      builder.allocate(DataType::int32, shape, row_major(indices.rank()), Storage::constant);
  builder.store(table, Builder::scalar(-1, DataType::int32));
  auto* writers = static_cast<std::int32_t*>(
      const_cast<void*>(builder.program().buffer(table).constant.view().data));

  const Shape known = elements_of<std::int64_t>(builder.tensor(indices, "indices"));
  const std::int64_t inner = table.strides[axis];
  const std::int64_t count = indices.shape[axis];
  for (std::int64_t i = 0; i < std::ssize(known); ++i) {
    if (known[i] < 0 || known[i] >= side) continue;
    writers[(i / inner / count * side + known[i]) * inner + i % inner] =
        static_cast<std::int32_t>(i / inner % count);
  }
  return Builder::value_of(table, DataType::int32);
}

/// Each element looks for the updates that name it, so no two threads ever write to one place.
/// Beside the axis, `updates` has the data's sides, and `indices` broadcasts to them.
Value scattered(const Call& call, const Value& data, const Value& indices, const Value& updates,
                int axis) {
  Builder& builder = call.builder;
  if (element_count(updates.shape) == 0) return data;
  const std::int64_t side = data.shape[axis];
  const std::optional<Op> joining = joining_of(call.node);
  const auto replaced = [&](const Symbol& writer) {
    return (writer < 0)
        .choose({builder, data},
                {builder, gathered_along(builder, updates, writer, axis, data.shape)});
  };
  if (!joining && builder.is_constant(indices)) {
    return replaced({builder, known_writers(builder, indices, axis, side)});
  }

  const std::int64_t count = updates.shape[axis];
  if (element_count(joining ? updates.shape : indices.shape) > (std::int64_t{1} << 30) / side) {
    fail(ErrorCode::unsupported, "it would search {} updates for each of {} places", count, side);
  }
  const int rank = data.rank() + 1;
  const Symbol named(builder, with_axis(builder, indices, axis));
  const Symbol hit = equal(named, places(builder, side, axis, rank).as(named->type));
  if (!joining) {
    Shape shape = indices.shape;
    shape[axis] = side;
    const Symbol writers = hit.choose(places(builder, count, axis + 1, rank), -1);
    return replaced(writers.reduce(Op::maximum, {axis + 1}).reshape(shape));
  }
  const Symbol neutral = *joining == Op::add ? Symbol(0)
                         : *joining == Op::multiply
                             ? Symbol(1)
                             : Symbol(builder, with_axis(builder, data, axis + 1));
  const Symbol terms = hit.choose({builder, with_axis(builder, updates, axis)}, neutral);
  return call.apply(*joining, {data, terms.reduce(*joining, {axis + 1}).reshape(data.shape)});
}

/// Counts a negative one from the end, and refuses constant ones that are out of range.
Symbol forward_indices(const Call& call, const Value& indices, std::int64_t side) {
  check_indices(call.builder, indices, side);
  const Symbol index = Symbol(call.builder, indices).as(DataType::int64);
  return (index < 0).choose(index + side, index).clamp(0, side - 1);
}

Values scatter_elements(Call& call) {
  Builder& builder = call.builder;
  const Value& data = call.input(0);
  const Value& updates = call.input(2);
  const int axis = axis_of(call.node.integer("axis", 0), data.rank());
  require(updates.rank() == data.rank() && call.input(1).shape == updates.shape,
          "its indices {} and updates {} do not fit {}", to_string(call.input(1).shape),
          to_string(updates.shape), to_string(data.shape));
  if (element_count(updates.shape) == 0) return {data};

  // Updates may cover only a corner of the data. The rest get an index that names no place.
  Shape pads(2 * data.shape.size(), 0);
  for (int other = 0; other < data.rank(); ++other) {
    if (other == axis) continue;
    pads[data.rank() + other] = data.shape[other] - updates.shape[other];
    require(updates.shape[other] <= data.shape[other], "its updates {} are larger than {}",
            to_string(updates.shape), to_string(data.shape));
  }
  const Value indices =
      call.run("Pad", {forward_indices(call, call.input(1), data.shape[axis]),
                       builder.integers(pads), Builder::scalar(-1, DataType::int64)});
  return {scattered(call, data, indices, call.run("Pad", {updates, builder.integers(pads)}), axis)};
}

Values scatter_nd(Call& call) {
  Builder& builder = call.builder;
  const Value& data = call.input(0);
  const Value& tuples = call.input(1);
  require(tuples.rank() > 0 && tuples.shape.back() <= data.rank(), "its indices {} do not fit {}",
          to_string(tuples.shape), to_string(data.shape));
  const auto cut = data.shape.begin() + tuples.shape.back();
  Shape expected(tuples.shape.begin(), tuples.shape.end() - 1);
  const std::int64_t count = element_count(expected);
  expected.insert(expected.end(), cut, data.shape.end());
  require(call.input(2).shape == expected, "its updates are {}, not {}",
          to_string(call.input(2).shape), to_string(expected));
  if (element_count(expected) == 0) return {data};

  const View columns = builder.stored(builder.reshape(tuples, {count, tuples.shape.back()}));
  Symbol flat(builder, call.run("Expand", {Builder::scalar(0, DataType::int64),
                                           builder.integers({count, 1})}));
  for (int axis = 0; axis < tuples.shape.back(); ++axis) {
    const Value column = Builder::value_of(sliced(columns, 1, axis, 1), tuples.type);
    flat = flat * data.shape[axis] + forward_indices(call, column, data.shape[axis]);
  }
  const std::int64_t row = element_count({cut, data.shape.end()});
  const Value rows = builder.reshape(data, {element_count({data.shape.begin(), cut}), row});
  return {builder.reshape(
      scattered(call, rows, flat, builder.reshape(call.input(2), {count, row}), 0), data.shape)};
}

}  // namespace

Operators scattering_operators() {
  return {{"Scatter", {Role::other, scatter_elements}},
          {"ScatterElements", {Role::other, scatter_elements, joining_of}},
          {"ScatterND", {Role::other, scatter_nd, joining_of}}};
}

}  // namespace framewell::graph
