#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include <framewell/export.hpp>
#include <framewell/lens.hpp>
#include <framewell/tensor.hpp>

namespace framewell {

/// What lies beyond an array's edge. These are scipy.ndimage's modes; its grid-mirror is `reflect`.
enum class BorderMode { constant, grid_constant, nearest, mirror, reflect, wrap, grid_wrap };

FRAMEWELL_API std::string_view to_string(BorderMode mode) noexcept;

/// Each step acts on the picture that the steps before it made, about its centre, (N - 1) / 2.
/// Lists follow the array's spatial axes: (y, x) or (z, y, x).
namespace steps {

struct Scale {
  std::vector<double> factors;  ///< One for all axes, or one for each. Above 1 enlarges.
};

struct Flip {
  int axis = 0;
};

struct Translate {
  std::vector<double> offsets;  ///< The picture moves towards higher indices, in units of spacing.
};

/// One angle turns the last two axes as numpy.rot90 does: anticlockwise on a screen. Three turn a
/// volume about axis 0, then 1, then 2: numpy.rot90's axes (1, 2), (2, 0) and (0, 1).
struct Rotate {
  std::vector<double> degrees;
};

/// Moves each point along `axis` by `factor` times its distance from the centre along `by`.
struct Shear {
  int axis = 1;
  int by = 0;
  double factor = 0;
};

/// From output indices to input indices, row by row, as scipy.ndimage.affine_transform takes it:
/// rank rows of rank + 1 numbers, or one row more for a perspective. It is not centred.
struct Matrix {
  std::vector<double> values;
};

/// Displaces by `alpha * gaussian_filter(elastic_noise(seed, shape)[axis], sigma, mode=border,
/// truncate=truncate)`. Sigma and alpha are in units of spacing.
struct Elastic {
  double sigma = 0;
  double alpha = 0;
  std::uint64_t seed = 0;
  double truncate = 4;
  BorderMode border = BorderMode::reflect;
};

/// Index p takes the value at p + field[:, p]. The field is float32 of shape (rank, ...shape), in
/// voxels, in host or GPU memory. It is linear between voxels, and its edge repeats beyond them.
struct Displace {
  TensorView field;
  std::shared_ptr<const void> owner;  ///< Keeps the field alive, if nothing else does.
};

/// Straightens the last two axes, as cv::undistort does.
struct Undistort {
  Lens lens;
};

/// Cuts out a box, which may reach past the edges. Later steps still see what lies round it.
struct Patch {
  Shape shape;
  /// Its first index. Empty centres it, between voxels where the sides differ by an odd number.
  Shape corner;
};

/// Stretches to a new shape, edge to edge, as scipy.ndimage.zoom does with grid_mode.
struct Resize {
  Shape shape;
};

}  // namespace steps

using TransformStep = std::variant<steps::Scale, steps::Flip, steps::Translate, steps::Rotate,
                                   steps::Shear, steps::Matrix, steps::Elastic, steps::Displace,
                                   steps::Undistort, steps::Patch, steps::Resize>;

/// Steps in the order that they act on the picture, which is sampled once. It is plain data, and is
/// checked where it is used.
struct Transform {
  std::vector<TransformStep> steps;
  std::vector<double> spacing;  ///< A voxel's size along each axis of the input. Empty means 1.
};

/// The spatial shape that a transform makes of this one, which has two or three sides.
FRAMEWELL_API Shape output_shape(const Transform& transform, const Shape& input);

/// A lens that was calibrated on pictures of one size, for those of another. Both are (height,
/// width). Throws ErrorCode::invalid_argument if their shapes differ.
FRAMEWELL_API Lens scaled_lens(const Lens& lens, const Shape& calibrated, const Shape& picture);

/// What an elastic step blurs: float32 of shape (rank, ...shape), uniform between -1 and 1.
FRAMEWELL_API Tensor elastic_noise(std::uint64_t seed, const Shape& shape);

struct RandomStep {
  double probability = 1;  ///< That it fires.
  TransformStep low;
  /// Of the same kind. Each of a step's factors, offsets, degrees, values and corner indices, and
  /// its sigma and alpha, is uniform between the two; all else is `low`'s. An elastic step also
  /// draws its seed.
  std::optional<TransformStep> high;
};

/// What draw() makes transforms from.
struct Augmentation {
  std::vector<RandomStep> steps;
  std::vector<double> spacing;  ///< As in Transform.
};

struct Draw {
  Transform transform;      ///< The steps that fired, with their values.
  std::vector<bool> fired;  ///< For each step of the augmentation.
};

/// The same arguments give the same draw everywhere. Give each item of a batch its own `item`.
FRAMEWELL_API Draw draw(const Augmentation& augmentation, std::uint64_t seed,
                        std::uint64_t item = 0);

}  // namespace framewell
