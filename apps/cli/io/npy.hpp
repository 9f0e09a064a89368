#pragma once

#include <filesystem>
#include <functional>

#include "cli/io/npy_header.hpp"

namespace framewell::cli {

/// Reads NumPy's format, versions 1 to 3. An array in Fortran order comes back strided.
Tensor read_npy(const std::filesystem::path& path);
/// The same into the memory that `allocate` gives, in the file's order of axes.
using NpyAllocator = std::function<std::span<std::byte>(const NpyHeader&)>;
void read_npy(const std::filesystem::path& path, const NpyAllocator& allocate);

/// Writes a dense host tensor.
void write_npy(const std::filesystem::path& path, const Tensor& tensor);
void write_npy(const std::filesystem::path& path, DataType type, const Shape& shape,
               std::span<const std::byte> data);

}  // namespace framewell::cli
