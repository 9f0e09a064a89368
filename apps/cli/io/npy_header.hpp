#pragma once

#include <string>
#include <string_view>

#include <framewell/tensor.hpp>

namespace framewell::cli {

/// The Python dictionary at the start of a .npy file.
struct NpyHeader {
  DataType type = DataType::float32;
  bool swapped = false;  ///< Its byte order is not the host's.
  bool fortran_order = false;
  Shape shape;
};

NpyHeader parse_npy_header(std::string_view text);

/// For C order and the host's byte order.
std::string npy_header_text(DataType type, const Shape& shape);

}  // namespace framewell::cli
