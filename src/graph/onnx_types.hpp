#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include <framewell/tensor.hpp>

namespace framewell::graph {

/// ONNX's TensorProto.DataType, for each DataType in turn.
inline constexpr std::array<std::int64_t, 12> onnx_type_codes{1, 10, 11, 3,  5,  6,
                                                              7, 2,  4,  12, 13, 9};

inline std::optional<DataType> type_from_onnx(std::int64_t code) {
  const auto* found = std::find(onnx_type_codes.begin(), onnx_type_codes.end(), code);
  if (found == onnx_type_codes.end()) return std::nullopt;
  return static_cast<DataType>(found - onnx_type_codes.begin());
}

}  // namespace framewell::graph
