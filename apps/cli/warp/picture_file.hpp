#pragma once

#include <filesystem>
#include <string>

#include <framewell/runtime.hpp>

#include "cli/io/console.hpp"
#include "cli/warp/picture.hpp"

namespace framewell::cli {

enum class FileKind { npy, nifti, nifti_gz, png, jpeg, other };

/// As it is spelled, and both parts of ".nii.gz".
std::string extension_of(const std::filesystem::path& path);
FileKind kind_of(const std::filesystem::path& path);
bool is_nifti(FileKind kind);

/// A .npy file comes with no channel axis. Labels keep their palette's indices.
Picture read_picture(const std::filesystem::path& path, const Runtime& runtime, bool labels,
                     Console& console);
Array read_array(const std::filesystem::path& path);

/// Refuses a kind of file that cannot hold what `source` becomes, with that type and those sides.
void check_writable(const std::filesystem::path& path, const Picture& source, DataType type,
                    const Shape& sides);
void write_picture(const std::filesystem::path& path, const Picture& picture);

}  // namespace framewell::cli
