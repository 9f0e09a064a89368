#include "warp/spatial/route.hpp"

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "warp/spatial/linear_steps.hpp"
#include "warp/spatial/step_checks.hpp"

namespace framewell::warp {
namespace {

Shape shape_of(const Grid& grid) {
  return {grid.side.begin() + grid.first_axis(), grid.side.end()};
}

Grid grid_of(const Shape& shape, const std::vector<double>& spacing) {
  check_spatial_shape(shape);
  Grid grid{.rank = static_cast<int>(shape.size())};
  if (!spacing.empty() && spacing.size() != shape.size()) {
    fail(ErrorCode::invalid_argument, "the spacing has {} numbers for {} spatial axes",
         spacing.size(), grid.rank);
  }
  for (const double size : spacing) {
    if (size > 0 && std::isfinite(size)) continue;
    fail(ErrorCode::invalid_argument, "the spacing must be finite and above zero, not {}", size);
  }
  std::copy(shape.begin(), shape.end(), grid.side.begin() + grid.first_axis());
  std::copy(spacing.begin(), spacing.end(), grid.spacing.begin() + grid.first_axis());
  return grid;
}

/// A point takes the steps backwards, so each new leg goes in front.
class RoutePlanner {
 public:
  explicit RoutePlanner(const Grid& grid) : grid_(grid) { route_.mapping.leg_count = 1; }

  template <typename Step>
  void operator()(const Step& step) {
    matrix_ = product_of(matrix_, matrix_of(step, grid_));
    for (const auto& row : matrix_) check_finite("its product with the steps before it", row);
  }

  void operator()(const steps::Elastic& step) {
    check_elastic(step);
    Leg& leg = bend(Leg::Bend::field);
    NoiseField& noise = route_.noise[0].emplace(
        NoiseField{grid_.rank, grid_.side, {}, step.truncate, step.border, step.seed});
    for (int axis = grid_.first_axis(); axis < 3; ++axis) {
      noise.sigma[axis] = step.sigma / grid_.spacing[axis];
      if (!(noise.sigma[axis] * step.truncate <= limits::warp_blur_radius)) {
        fail(ErrorCode::limit_exceeded, "its blur reaches {} voxels, and the limit is {}",
             noise.sigma[axis] * step.truncate, limits::warp_blur_radius);
      }
      leg.gain[axis] = static_cast<float>(step.alpha / grid_.spacing[axis]);
      if (std::isinf(leg.gain[axis])) {
        fail(ErrorCode::invalid_argument, "its alpha of {} overflows float32", step.alpha);
      }
    }
  }

  void operator()(const steps::Displace& step) {
    Shape wanted = shape_of(grid_);
    wanted.insert(wanted.begin(), grid_.rank);
    if (step.field.type != DataType::float32 || step.field.shape != wanted) {
      fail(ErrorCode::invalid_argument, "its field is {} {}, and must be float32 {}",
           to_string(step.field.type), to_string(step.field.shape), to_string(wanted));
    }
    std::fill_n(bend(Leg::Bend::field).gain, 3, 1.0F);
    route_.given[0] = step.field;
  }

  void operator()(const steps::Undistort& step) {
    bend(Leg::Bend::lens).lens = lens_terms<double>(step.lens);
  }

  Route finish() {
    close_leg();
    route_.rank = grid_.rank;
    route_.output = shape_of(grid_);
    return route_;
  }

 private:
  void close_leg() {
    Leg& leg = route_.mapping.legs[0];
    leg.linear = matrix_ == identity4         ? Leg::Linear::identity
                 : matrix_[3] == identity4[3] ? Leg::Linear::affine
                                              : Leg::Linear::perspective;
    for (int row = 0; row < 4; ++row) std::copy_n(matrix_[row].begin(), 4, leg.matrix[row]);
    matrix_ = identity4;
  }

  Leg& bend(Leg::Bend kind) {
    Mapping& mapping = route_.mapping;
    if (mapping.leg_count++ > limits::warp_bends) {
      fail(ErrorCode::limit_exceeded,
           "a transform takes {} elastic, displace and undistort steps at most",
           limits::warp_bends);
    }
    close_leg();
    std::shift_right(std::begin(mapping.legs), std::end(mapping.legs), 1);
    std::shift_right(route_.noise.begin(), route_.noise.end(), 1);
    std::shift_right(route_.given.begin(), route_.given.end(), 1);
    route_.noise[0].reset();
    route_.given[0].reset();
    return mapping.legs[0] = {.bend = kind};
  }

  Grid grid_;
  Matrix4 matrix_ = identity4;
  Route route_;
};

}  // namespace

void check_spatial_shape(const Shape& shape) {
  if (shape.size() != 2 && shape.size() != 3) {
    fail(ErrorCode::invalid_argument, "a warp takes 2 or 3 spatial axes, and {} has {}",
         to_string(shape), shape.size());
  }
  if (element_count(shape) == 0) {
    fail(ErrorCode::invalid_argument, "the shape {} is empty", to_string(shape));
  }
  if (*std::max_element(shape.begin(), shape.end()) > limits::warp_side ||
      element_count(shape) > limits::warp_elements) {
    fail(ErrorCode::limit_exceeded, "the shape {} is past the limit of {} a side, or {} in all",
         to_string(shape), limits::warp_side, limits::warp_elements);
  }
}

Route plan_route(const Transform& transform, const Shape& input) {
  RoutePlanner planner(grid_of(input, transform.spacing));
  for (std::size_t index = 0; index < transform.steps.size(); ++index) {
    try {
      std::visit(planner, transform.steps[index]);
    } catch (const Error& error) {
      blame_step(error, index, transform.steps[index]);
    }
  }
  return planner.finish();
}

std::optional<Lattice> lattice_of(const Route& route) {
  constexpr std::int64_t longest = 1 << 15;  // Each step may be out by 2^-33.
  const Leg& first = route.mapping.legs[0];
  const bool elastic =
      route.noise[0] && first.linear == Leg::Linear::identity &&
      std::equal(route.output.rbegin(), route.output.rend(), route.noise[0]->side.rbegin());
  const Leg& last = route.mapping.legs[elastic ? 1 : 0];
  const auto side =
      static_cast<double>(*std::max_element(route.output.begin(), route.output.end()));
  if (last.bend != Leg::Bend::none || last.linear == Leg::Linear::perspective || side > longest) {
    return std::nullopt;
  }
  Lattice lattice;
  if (elastic) lattice.field = first.field;
  for (int axis = 0; axis < 3; ++axis) {
    const double* row = last.matrix[axis];
    double reach = std::abs(row[3]);
    for (int along = 0; along < 3; ++along) {
      reach += std::abs(row[along]) * (side + std::abs(first.gain[along]));
      if (reach >= farthest) return std::nullopt;
      lattice.step[along][axis] = std::llround(row[along] * 0x1p32);
      lattice.gain[along][axis] = static_cast<float>(row[along] * first.gain[along] * 0x1p32);
    }
    lattice.origin[axis] = std::llround(row[3] * 0x1p32);
  }
  return lattice;
}

}  // namespace framewell::warp

framewell::Shape framewell::output_shape(const Transform& transform, const Shape& input) {
  return warp::plan_route(transform, input).output;
}
