#include <algorithm>

#include "graph/operators/registry.hpp"

namespace framewell::graph {
namespace {

/// The inputs, with neighbours that already lie side by side, as after a split, joined into one.
Values parts_of(const Call& call, int axis) {
  const Value& first = call.input(0);
  Values parts;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    const Value& next = call.input(i);
    Shape expected = first.shape;
    if (next.rank() == first.rank()) expected[axis] = next.shape[axis];
    require(next.shape == expected && compute_type(next.type) == compute_type(first.type),
            "it cannot join {} {} to {} {}", to_string(next.type), to_string(next.shape),
            to_string(first.type), to_string(first.shape));

    const View* before = parts.empty() ? nullptr : parts.back().expr.plain_view();
    const View* view = next.expr.plain_view();
    if (before != nullptr && view != nullptr) {
      const std::int64_t done = before->shape[axis];
      const View both = sliced(*before, axis, 0, done + view->shape[axis]);
      if (same_elements(sliced(both, axis, done, view->shape[axis]), *view)) {
        parts.back() = Builder::value_of(both, next.type);
        continue;
      }
    }
    parts.push_back(next);
  }
  return parts;
}

/// What its readers need, so that its producers can write in place. Where they do not mind, it is
/// as wide as its widest part.
DataType joined_type(Builder& builder, const Values& parts, const Use& use) {
  const DataType declared = parts[0].type;
  const auto is_known = [&](const Value& part) { return builder.is_constant(part); };
  const auto is_narrow = [&](const Value& part) {
    const View* view = part.expr.plain_view();
    const DataType held =
        view != nullptr ? builder.program().buffer(*view).type : builder.storage_type(part);
    return held == DataType::float16;
  };
  if (std::all_of(parts.begin(), parts.end(), is_known)) return compute_type(declared);
  if (compute_type(declared) != DataType::float32) return declared;
  if (use.tensor_cores) return builder.narrow_type();
  if (use.output) return declared;
  return std::all_of(parts.begin(), parts.end(), is_narrow) ? builder.narrow_type()
                                                            : DataType::float32;
}

Values concat(Call& call) {
  Builder& builder = call.builder;
  const int axis = axis_of(call.node.integer("axis", 0), call.input(0).rank());
  Values parts = parts_of(call, axis);
  if (parts.size() == 1) return parts;

  Shape shape = parts[0].shape;
  shape[axis] = 0;
  bool constant = true;
  AxisOrder order = row_major(parts[0].rank());
  std::int64_t longest = 0;
  for (Value& part : parts) {
    part.use = call.uses[0];
    require(part.shape[axis] <= INT64_MAX - shape[axis], "its result is too long");
    shape[axis] += part.shape[axis];
    const bool known = builder.is_constant(part);
    if (!known && part.shape[axis] > longest) {
      longest = part.shape[axis];
      order = builder.storage_order(part);
    }
    constant = constant && known;
  }

  const DataType type = joined_type(builder, parts, call.uses[0]);
  const View whole =
      builder.allocate(type, shape, order, constant ? Storage::constant : Storage::activation);
  std::int64_t done = 0;
  for (const Value& part : parts) {
    builder.store(sliced(whole, axis, done, part.shape[axis]), part);
    done += part.shape[axis];
  }
  return {Builder::value_of(whole, parts[0].type)};
}

Values split(Call& call) {
  const Value& x = call.input(0);
  const int axis = axis_of(call.node.integer("axis", 0), x.rank());
  const std::int64_t side = x.shape[axis];
  const std::int64_t count = std::ssize(call.node.outputs);
  Shape even(count, divide_up(side, count));
  even.back() = side - even.front() * (count - 1);
  const Shape sizes = call.integers_or_attribute(1, "split").value_or(even);

  const View whole = call.builder.stored(x);
  Values parts;
  std::int64_t done = 0;
  for (const std::int64_t size : sizes) {
    if (size < 0 || size > side - done) break;
    parts.push_back(Builder::value_of(sliced(whole, axis, done, size), x.type));
    done += size;
  }
  require(done == side && std::ssize(parts) == count, "it cannot split a side of {} into {}", side,
          to_string(sizes));
  return parts;
}

Values slice(Call& call) {
  const Value& x = call.input(0);
  const Shape starts = call.integers_or_attribute(1, "starts").value_or(Shape{});
  const Shape ends = call.integers_or_attribute(2, "ends").value_or(Shape{});
  const AxisOrder leading = row_major(static_cast<int>(starts.size()));
  const std::vector<int> axes =
      axes_of(call.integers_or_attribute(3, "axes").value_or(Shape(leading.begin(), leading.end())),
              x.rank());
  const Shape steps = call.has(4) ? call.integers(4, "steps") : Shape(starts.size(), 1);
  require(
      ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
      "its starts, ends, axes and steps differ in length");

  View view = call.builder.stored(x);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t side = x.shape[axes[i]];
    require(steps[i] != 0, "it has a step of 0");
    if (side == 0) continue;
    const std::int64_t step = std::clamp(steps[i], -side, side);
    const auto place = [&](std::int64_t index, std::int64_t least) {
      return std::clamp(index < 0 ? index + side : index, least, step > 0 ? side : side - 1);
    };
    const std::int64_t first = place(starts[i], 0);
    // For ONNX Runtime the largest integer means "to the end", in either direction.
    const bool open = ends[i] == INT32_MAX || ends[i] == INT64_MAX;
    const std::int64_t span =
        step > 0 ? place(ends[i], 0) - first : first - (open ? -1 : place(ends[i], -1));
    view = sliced(view, axes[i], first, divide_up(std::max<std::int64_t>(span, 0), std::abs(step)),
                  step);
  }
  return {Builder::value_of(view, x.type)};
}

}  // namespace

Operators joining_operators() {
  return {{"Concat", {Role::keeps_axes, concat}},
          {"Slice", {Role::keeps_axes, slice}},
          {"Split", {Role::keeps_axes, split}}};
}

}  // namespace framewell::graph
