#pragma once

#include <array>
#include <span>
#include <vector>

#include "warp/source.hpp"

namespace framewell::warp {

/// The red, green and blue of a run of pixels, each in an array of its own.
using ColorRow = std::array<std::vector<float>, 3>;

ColorRow make_row(std::size_t pixels);

/// The CPU's color_at for the same columns of row after row. It gathers samples first, so that the
/// compiler can vectorise the conversion.
class RowReader {
 public:
  /// Columns and rows are stored indices.
  RowReader(const Source& source, std::span<const int> columns);

  /// Valid until the next call.
  const ColorRow& read(int row);

 private:
  template <typename Format>
  void read_as(int row);
  template <typename Format>
  void read_mosaic(int row);

  Source source_;
  std::vector<int> columns_;
  std::array<std::vector<std::int64_t>, 3> offsets_;
  std::array<const std::byte*, 3> gathered_rows_{};
  ColorRow samples_;
  ColorRow colors_;
};

/// Throws unless the CPU can read the frame.
void check_on_host(const Frame& frame);

}  // namespace framewell::warp
