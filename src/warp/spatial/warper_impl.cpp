#include "warp/spatial/warper_impl.hpp"

#include "core/fail.hpp"
#include "warp/spatial/sampling.hpp"
#include "warp/spatial/step_checks.hpp"

namespace framewell {
namespace {

warp::Sampling sampling_for(const WarpOptions& options, DataType output) {
  if (options.interpolation < Interpolation::nearest ||
      options.interpolation > Interpolation::vote) {
    fail(ErrorCode::invalid_argument, "there is no interpolation {}",
         static_cast<int>(options.interpolation));
  }
  if (options.channels < ChannelAxis::none || options.channels > ChannelAxis::last) {
    fail(ErrorCode::invalid_argument, "there is no channel axis {}",
         static_cast<int>(options.channels));
  }
  warp::check_border(options.border);
  const auto fill = static_cast<float>(options.fill);
  if (std::isinf(fill)) {
    fail(ErrorCode::invalid_argument, "the fill of {} is not finite as a float32", options.fill);
  }
  const bool mixed =
      options.border == BorderMode::grid_constant && options.interpolation >= Interpolation::cubic;
  if (std::isnan(fill) && (mixed || !is_float(output))) {
    fail(ErrorCode::invalid_argument, "a fill of NaN {}",
         mixed ? "cannot take part in a spline or a vote; choose the border mode constant"
               : "needs a float32 or float16 output");
  }
  const double whole = std::isnan(fill) ? 0 : std::round(options.fill);
  return {{.interpolation = options.interpolation,
           .border = options.border,
           .fill = fill,
           .whole_fill = static_cast<int>(std::clamp<double>(whole, INT32_MIN, INT32_MAX))}};
}

}  // namespace

warp::Route Warper::Impl::checked_route(const Transform& transform, const Shape& input,
                                        warp::Layout layout, Shape others,
                                        std::vector<TensorView>& arrays) const {
  warp::Route route = warp::plan_route(transform, input);
  std::copy(route.output.begin(), route.output.end(), others.begin() + layout.before());
  if (arrays[0].shape != others) {
    fail(ErrorCode::invalid_argument, "the output's shape is {}, and the transform makes {}",
         to_string(arrays[0].shape), to_string(others));
  }
  for (std::optional<TensorView>& field : route.given) {
    if (!field) continue;
    field = warp::checked_input(workspace_.device(), *field, "displacement field");
    warp::check_apart(arrays[0], *field, "displacement field");
    arrays.push_back(*field);
  }
  return route;
}

void Warper::Impl::warp(std::span<const Transform> transforms, bool batch, const TensorView& input,
                        const OutputTensor& output, const WarpOptions& options) {
  warp::check_pixel_type(input.type, "input");
  warp::check_pixel_type(output.type, "output");
  warp::Sampling job = sampling_for(options, output.type);
  const warp::Layout layout{batch, options.channels};
  const Shape shape = warp::spatial_shape(input.shape, layout);
  const TensorView source = warp::checked_input(workspace_.device(), input, "input");
  std::vector arrays{warp::checked_output(workspace_.device(), output), source};
  warp::check_apart(arrays[0], source, "input");
  const std::int64_t items = batch ? input.shape[0] : 1;
  if (transforms.size() != 1 && std::ssize(transforms) != items) {
    fail(ErrorCode::invalid_argument, "a batch of {} has {} transforms; give one each, or just one",
         items, transforms.size());
  }
  std::vector<warp::Route> routes;
  for (const Transform& transform : transforms) {
    try {
      routes.push_back(checked_route(transform, shape, layout, input.shape, arrays));
    } catch (const Error& error) {
      if (transforms.size() == 1) throw;
      fail(error.code(), "transforms[{}]: {}", routes.size(), error.what());
    }
  }

  const std::lock_guard lock(mutex_);
  workspace_.order(arrays, [&] {
    const TensorView to = workspace_.room_for(arrays[0]);
    workspace_.place_fields(routes[0]);  // First, so that a GPU has work during the upload.
    const TensorView from = workspace_.bring_input(source);
    for (std::int64_t item = 0; item < items; ++item) {
      if (item < std::ssize(routes)) {
        warp::Route& route = routes[item];
        if (item > 0) workspace_.place_fields(route);
        job.rank = route.rank;
        job.mapping = route.mapping;
        job.lattice = warp::lattice_of(route);
      }
      job.source = warp::item_of(from, layout, item);
      job.target = warp::item_of(to, layout, item);
      workspace_.sample(job);
    }
    workspace_.deliver(to, arrays[0]);
  });
}

void Warper::Impl::coordinates(const Transform& transform, const Shape& input,
                               const OutputTensor& output, const CoordinateOptions& options) {
  if (output.type != DataType::float32 && output.type != DataType::float64) {
    fail(ErrorCode::invalid_argument, "coordinates are float32 or float64, and the output is {}",
         to_string(output.type));
  }
  const warp::Layout layout{.channels = ChannelAxis::first};
  std::vector arrays{warp::checked_output(workspace_.device(), output)};
  const auto rank = static_cast<int>(input.size());
  warp::Route route = checked_route(transform, input, layout, Shape(rank + 1, rank), arrays);

  const std::lock_guard lock(mutex_);
  workspace_.order(arrays, [&] {
    const TensorView to = workspace_.room_for(arrays[0]);
    workspace_.place_fields(route);
    warp::Tabulation job{
        .rank = rank, .target = warp::item_of(to, layout, 0), .mapping = route.mapping};
    for (int axis = 0; options.centered && axis < rank; ++axis) {
      job.origin[3 - rank + axis] = static_cast<double>(input[axis] - 1) / 2;
    }
    workspace_.tabulate(job);
    workspace_.deliver(to, arrays[0]);
  });
}

}  // namespace framewell
