#pragma once

#include <filesystem>
#include <vector>

namespace framewell::fuzz {

/// Saves the tests' operator cases and some random networks, and returns their paths.
std::vector<std::filesystem::path> write_seeds(const std::filesystem::path& folder);

}  // namespace framewell::fuzz
