#include "warp/spatial/linear_steps.hpp"

#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "warp/spatial/route.hpp"
#include "warp/spatial/step_checks.hpp"

namespace framewell::warp {
namespace {

void check_count(std::string_view what, std::size_t count, const Grid& grid) {
  if (static_cast<int>(count) == grid.rank) return;
  fail(ErrorCode::invalid_argument, "it has {} {} for {} spatial axes", count, what, grid.rank);
}

int checked_axis(int axis, const Grid& grid) {
  if (axis < 0 || axis >= grid.rank) {
    fail(ErrorCode::invalid_argument, "it names axis {}, and the spatial axes are 0 to {}", axis,
         grid.rank - 1);
  }
  return grid.first_axis() + axis;
}

/// From a matrix in units of spacing whose origin is the centre.
Matrix4 about_centre(Matrix4 matrix, const Grid& grid) {
  for (int row = 0; row < 3; ++row) {
    matrix[row][3] = (grid.side[row] - 1) / 2.0;
    for (int column = 0; column < 3; ++column) {
      matrix[row][column] *= grid.spacing[column] / grid.spacing[row];
      matrix[row][3] -= matrix[row][column] * (grid.side[column] - 1) / 2.0;
    }
  }
  return matrix;
}

/// Undoes a turn of axis `from` towards axis `to`. Quarter turns are exact.
Matrix4 turn_back(int from, int to, double degrees) {
  const double radians = std::fmod(degrees, 360) * std::numbers::pi / 180;
  const bool square = std::fmod(degrees, 90) == 0;
  Matrix4 matrix = identity4;
  matrix[from][from] = matrix[to][to] = square ? std::round(std::cos(radians)) : std::cos(radians);
  matrix[from][to] = square ? std::round(std::sin(radians)) : std::sin(radians);
  matrix[to][from] = -matrix[from][to];
  return matrix;
}

void check_new_shape(const Shape& shape, const Grid& grid) {
  check_count("sides", shape.size(), grid);
  check_spatial_shape(shape);
}

}  // namespace

Matrix4 product_of(const Matrix4& left, const Matrix4& right) {
  Matrix4 product{};
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      for (int k = 0; k < 4; ++k) product[row][column] += left[row][k] * right[k][column];
    }
  }
  return product;
}

void check_finite(std::string_view what, std::span<const double> values) {
  for (const double value : values) {
    if (std::isfinite(value)) continue;
    fail(ErrorCode::invalid_argument, "{} must be finite, not {}", what, value);
  }
}

Matrix4 matrix_of(const steps::Scale& step, const Grid& grid) {
  if (step.factors.size() != 1) check_count("factors", step.factors.size(), grid);
  check_scale(step);
  Matrix4 matrix = identity4;
  for (int axis = 0; axis < grid.rank; ++axis) {
    const double factor = step.factors[axis % step.factors.size()];
    matrix[grid.first_axis() + axis][grid.first_axis() + axis] = 1 / factor;
  }
  return about_centre(matrix, grid);
}

Matrix4 matrix_of(const steps::Flip& step, const Grid& grid) {
  const int axis = checked_axis(step.axis, grid);
  Matrix4 matrix = identity4;
  matrix[axis][axis] = -1;
  return about_centre(matrix, grid);
}

Matrix4 matrix_of(const steps::Translate& step, const Grid& grid) {
  check_count("offsets", step.offsets.size(), grid);
  check_finite("its offsets", step.offsets);
  Matrix4 matrix = identity4;
  for (int axis = grid.first_axis(); axis < 3; ++axis) {
    matrix[axis][3] = -step.offsets[axis - grid.first_axis()] / grid.spacing[axis];
  }
  return matrix;
}

Matrix4 matrix_of(const steps::Rotate& step, const Grid& grid) {
  const std::size_t count = step.degrees.size();
  if (count != 1 && (count != 3 || grid.rank != 3)) {
    fail(ErrorCode::invalid_argument, "it has {} angles; an image takes one, a volume one or three",
         count);
  }
  check_finite("its angles", step.degrees);
  Matrix4 matrix = identity4;
  for (int axis = 0; axis < static_cast<int>(count); ++axis) {
    matrix = product_of(matrix, turn_back((axis + 1) % 3, (axis + 2) % 3, step.degrees[axis]));
  }
  return about_centre(matrix, grid);
}

Matrix4 matrix_of(const steps::Shear& step, const Grid& grid) {
  check_finite("its factor", {&step.factor, 1});
  if (step.axis == step.by) {
    fail(ErrorCode::invalid_argument, "it shears axis {} by itself; name two axes", step.axis);
  }
  Matrix4 matrix = identity4;
  matrix[checked_axis(step.axis, grid)][checked_axis(step.by, grid)] = -step.factor;
  return about_centre(matrix, grid);
}

Matrix4 matrix_of(const steps::Matrix& step, const Grid& grid) {
  const int width = grid.rank + 1;
  const int count = static_cast<int>(step.values.size());
  if (count != grid.rank * width && count != width * width) {
    fail(ErrorCode::invalid_argument,
         "it has {} numbers, and {} spatial axes take {}, or {} for a perspective", count,
         grid.rank, grid.rank * width, width * width);
  }
  check_finite("its numbers", step.values);
  Matrix4 matrix = identity4;
  for (int i = 0; i < count; ++i) {
    matrix[grid.first_axis() + i / width][grid.first_axis() + i % width] = step.values[i];
  }
  if (matrix[3] == std::array<double, 4>{}) {
    fail(ErrorCode::invalid_argument, "its last row is all zero, so it would divide by zero");
  }
  return matrix;
}

Matrix4 matrix_of(const steps::Patch& step, Grid& grid) {
  check_new_shape(step.shape, grid);
  if (!step.corner.empty()) check_count("corner indices", step.corner.size(), grid);
  Matrix4 matrix = identity4;
  for (int i = 0, axis = grid.first_axis(); axis < 3; ++i, ++axis) {
    matrix[axis][3] = step.corner.empty() ? static_cast<double>(grid.side[axis] - step.shape[i]) / 2
                                          : static_cast<double>(step.corner[i]);
    grid.side[axis] = static_cast<int>(step.shape[i]);
  }
  return matrix;
}

Matrix4 matrix_of(const steps::Resize& step, Grid& grid) {
  check_new_shape(step.shape, grid);
  Matrix4 matrix = identity4;
  for (int i = 0, axis = grid.first_axis(); axis < 3; ++i, ++axis) {
    const double ratio = grid.side[axis] / static_cast<double>(step.shape[i]);
    matrix[axis][axis] = ratio;
    matrix[axis][3] = (ratio - 1) / 2;
    grid.side[axis] = static_cast<int>(step.shape[i]);
    grid.spacing[axis] *= ratio;
  }
  return matrix;
}

}  // namespace framewell::warp
