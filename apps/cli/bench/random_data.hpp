#pragma once

#include <random>

#include <framewell/frame.hpp>
#include <framewell/tensor.hpp>

#include "cli/options.hpp"

/// No value is zero: a GPU draws less power on zeros, and so runs faster than it would in use.
namespace framewell::cli {

Tensor random_tensor(DataType type, const Shape& shape, std::mt19937& random);
Frame random_nv12_frame(Size size, std::mt19937& random);

}  // namespace framewell::cli
