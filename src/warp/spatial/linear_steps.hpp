#pragma once

#include <array>
#include <span>

#include <framewell/transform.hpp>

namespace framewell::warp {

/// Acts on (z, y, x, 1).
using Matrix4 = std::array<std::array<double, 4>, 4>;

inline constexpr Matrix4 identity4{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

Matrix4 product_of(const Matrix4& left, const Matrix4& right);

/// The picture between two steps.
struct Grid {
  int rank = 3;
  std::array<int, 3> side{1, 1, 1};
  std::array<double, 3> spacing{1, 1, 1};

  int first_axis() const { return 3 - rank; }
};

void check_finite(std::string_view what, std::span<const double> values);

/// Each checks its step, and gives the matrix from the indices after it to those before it.
Matrix4 matrix_of(const steps::Scale& step, const Grid& grid);
Matrix4 matrix_of(const steps::Flip& step, const Grid& grid);
Matrix4 matrix_of(const steps::Translate& step, const Grid& grid);
Matrix4 matrix_of(const steps::Rotate& step, const Grid& grid);
Matrix4 matrix_of(const steps::Shear& step, const Grid& grid);
Matrix4 matrix_of(const steps::Matrix& step, const Grid& grid);
/// These also change the grid.
Matrix4 matrix_of(const steps::Patch& step, Grid& grid);
Matrix4 matrix_of(const steps::Resize& step, Grid& grid);

}  // namespace framewell::warp
