#pragma once

#include <filesystem>

#include <framewell/tensor.hpp>

namespace framewell::cli {

/// Reads NumPy's format, versions 1 to 3. An array in Fortran order comes back strided.
Tensor read_npy(const std::filesystem::path& path);

/// Writes a dense host tensor.
void write_npy(const std::filesystem::path& path, const Tensor& tensor);

}  // namespace framewell::cli
