#pragma once

#include <filesystem>

#include <framewell/pack.hpp>

namespace framewell::fuzz {

struct Tally {
  int unpacked = 0;
  int refused = 0;
};

/// Reads a file in every way: as a packed file in batches and by position, as one record, and as
/// another program's. Bad input may be refused with an Error that says so. Any other exception is a
/// fault, as are two ways that disagree.
Tally exercise_packed(const Packer& packer, const std::filesystem::path& path);

}  // namespace framewell::fuzz
