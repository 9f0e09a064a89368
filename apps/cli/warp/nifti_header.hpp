#pragma once

#include <span>
#include <string>
#include <vector>

#include <framewell/tensor.hpp>

namespace framewell::cli {

/// Along one axis, voxel i of a new grid lies at `first + i * step` of the old one.
struct AxisGrid {
  std::int64_t side = 1;
  double first = 0;
  double step = 1;
};

/// The fixed part of a NIfTI-1 or NIfTI-2 header. What is not changed stays as it was, bit for bit.
class NiftiHeader {
 public:
  /// How long it is, by its first four bytes.
  static std::size_t length_from(std::span<const char, 4> start);

  /// Refuses one that is damaged, or whose voxels are not plain numbers.
  explicit NiftiHeader(std::string stored);

  /// In the file's byte order.
  std::string stored() const;
  bool swapped() const { return swapped_; }
  std::int64_t data_offset() const;
  DataType type() const;
  /// (i, j, k), or (i, j) for a single slice.
  Shape sides() const;
  /// Along all the axes after the third.
  double volumes() const;
  /// 0 where the header gives none.
  std::vector<double> spacing() const;
  /// A voxel means its stored value times the slope, plus the intercept.
  double slope() const;
  double intercept() const;
  /// Whether both put their voxels at the same places in the scanner, as far as both say.
  bool lies_as(const NiftiHeader& other) const;

  /// For values that are float32 and need no scaling.
  void make_float();
  /// Keeps the voxels where they are in the scanner's space.
  void regrid(std::span<const AxisGrid> grid);

  std::string extensions;  ///< All that lies between it and the voxels.

 private:
  template <typename Visit>
  auto read(Visit visit) const;
  template <typename Visit>
  void edit(Visit visit);

  std::string bytes_;  ///< In the host's byte order.
  bool swapped_ = false;
};

}  // namespace framewell::cli
