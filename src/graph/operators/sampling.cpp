#include <algorithm>

#include "graph/operators/registry.hpp"
#include "graph/operators/remap.hpp"
#include "graph/operators/window.hpp"

namespace framewell::graph {
namespace {

struct Sampling {
  int taps = 1;  ///< Along each axis.
  std::string padding;
  bool aligned = false;
};

Sampling sampling_of(const Node& node) {
  const std::string mode =
      choice_of(node, "mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"});
  return {mode == "nearest"          ? 1
          : mode.ends_with("linear") ? 2
                                     : 4,
          choice_of(node, "padding_mode", {"zeros", "border", "reflection"}),
          node.integer("align_corners", 0) != 0};
}

/// For each point, coordinate and tap: [N,1,points,coordinates,taps].
struct Taps {
  View pixels;
  View weights;
};

Symbol mirrored(const Symbol& pixel, const Symbol& side, bool aligned) {
  const double margin = aligned ? 0 : 0.5;
  const Symbol period = (2 * (side - 1 + 2 * margin)).apply(Op::maximum, 1);
  const Symbol rest = (pixel + margin).apply(Op::abs).apply(Op::remainder, period);
  return rest.apply(Op::minimum, period - rest) - margin;
}

Taps find_taps(const Call& call, const Sampling& how, std::int64_t points) {
  Builder& builder = call.builder;
  const Shape& in = call.input(0).shape;
  const Shape shape{in[0], 1, points, std::ssize(in) - 2, how.taps};
  const Value listed = builder.reshape(call.input(1), {in[0], 1, points, shape[3], 1});
  const Symbol grid(builder,
                    Builder::value_of(broadcast(builder.stored(listed), shape), DataType::float32));
  // A point names the last axis first.
  const Symbol side(builder,
                    along_axis(builder, DataType::float32, {in.rbegin(), in.rend() - 2}, 3, 5));

  const Symbol place = how.aligned ? (grid + 1) / 2 * (side - 1) : ((grid + 1) * side - 1) / 2;
  const int taps_before = (how.taps - 1) / 2;
  const Symbol step = places(builder, how.taps, 4, 5).as(DataType::float32) - taps_before;
  const Symbol pixel = place.apply(how.taps == 1 ? Op::round : Op::floor) + step;
  const Symbol distance = (place - pixel).apply(Op::abs);
  const Symbol share = how.taps == 1   ? Symbol(1)
                       : how.taps == 2 ? 1 - distance
                                       : cubic_weight(distance, -0.75);

  const Symbol inside =
      (how.padding == "reflection" ? mirrored(pixel, side, how.aligned) : pixel).clamp(0, side - 1);
  const Symbol counts = equal(inside, how.padding == "zeros" ? pixel : inside);
  return {builder.stored_as(inside.as(DataType::int32), DataType::int32, row_major(5)),
          builder.stored_as(counts.choose(share, 0), DataType::float32, row_major(5))};
}

/// Sums the taps along the coordinates that `chosen` has not fixed yet.
Symbol sampled(const Call& call, const View& source, const Taps& taps, const Values& chosen) {
  Builder& builder = call.builder;
  const std::int64_t coordinate = std::ssize(chosen);
  if (coordinate == taps.pixels.shape[3]) {
    return {builder, builder.lookup(source, call.input(0).type, chosen)};
  }
  std::optional<Symbol> sum;
  for (std::int64_t tap = 0; tap < taps.pixels.shape[4]; ++tap) {
    const auto column = [&](const View& table, DataType type) {
      View view = sliced(sliced(table, 3, coordinate, 1), 4, tap, 1);
      view.shape.resize(3);
      view.strides.resize(3);
      return Symbol(builder, Builder::value_of(view, type));
    };
    Values more = chosen;
    more.push_back(column(taps.pixels, DataType::int32));
    const Symbol part = sampled(call, source, taps, more) * column(taps.weights, DataType::float32);
    sum = sum ? *sum + part : part;
  }
  return *sum;
}

Values grid_sample(Call& call) {
  Builder& builder = call.builder;
  const Value& x = call.floats(0);
  const Shape& grid = call.floats(1).shape;
  require(x.rank() > 2 && x.shape.size() == grid.size() && grid[0] == x.shape[0] &&
              grid.back() == x.rank() - 2,
          "its grid {} does not fit its input {}", to_string(grid), to_string(x.shape));
  if (x.rank() > 5) fail(ErrorCode::unsupported, "its input has more than 3 spatial axes");
  Shape shape(grid.begin() + 1, grid.end() - 1);
  const std::int64_t points = element_count(shape);
  shape.insert(shape.begin(), {x.shape[0], x.shape[1]});

  const View given = builder.stored(x);
  View source{given.buffer,
              given.offset,
              {shape[0], shape[1], points},
              {given.strides[0], given.strides[1], 0}};
  source.shape.insert(source.shape.end(), given.shape.rbegin(), given.shape.rend() - 2);
  source.strides.insert(source.strides.end(), given.strides.rbegin(), given.strides.rend() - 2);
  Value result = sampled(call, source, find_taps(call, sampling_of(call.node), points), {});
  result.use = call.uses[0];
  // Where the channels lie together, a thread reads a vector of them at each tap.
  const AxisOrder order = given.strides[1] == 1 ? channels_last(3) : row_major(3);
  const View output = builder.stored_as(result, builder.storage_type(result), order);
  return {builder.reshape(Builder::value_of(output, x.type), shape)};
}

Values affine_grid(Call& call) {
  Builder& builder = call.builder;
  const Value& theta = call.floats(0);
  const Shape size = call.integers(1, "size");
  const int axes = static_cast<int>(size.size()) - 2;
  require((axes == 2 || axes == 3) && theta.shape == Shape{size[0], axes, axes + 1},
          "its matrices {} do not fit the size {}", to_string(theta.shape), to_string(size));
  const double margin = call.node.integer("align_corners", 0) != 0 ? 0 : 1;

  const View matrices = builder.stored(theta);
  const auto column = [&](int index) {
    Shape shape(axes + 2, 1);
    shape.front() = size[0];
    shape.back() = axes;
    return Symbol(builder, Builder::value_of(sliced(matrices, 2, index, 1), theta.type))
        .reshape(shape);
  };
  Symbol grid = column(axes);
  for (int axis = 1; axis <= axes; ++axis) {
    const std::int64_t side = bounded(size[axis + 1], 1, "side");
    const Symbol place = places(builder, side, axis, axes + 2).as(DataType::float32);
    grid =
        grid + column(axes - axis) * ((2 * place + margin) / std::max(side - 1 + margin, 1.0) - 1);
  }
  return {grid};
}

}  // namespace

Operators sampling_operators() {
  return {{"AffineGrid", {Role::other, affine_grid}},
          {"GridSample", {Role::other, grid_sample, sampling_of}}};
}

}  // namespace framewell::graph
