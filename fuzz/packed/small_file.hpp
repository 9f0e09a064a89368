#pragma once

#include <filesystem>

#include <framewell/pack.hpp>

namespace framewell::fuzz {

/// A sound file of a few small records, of any codec and format. Large ones would run too slowly.
void write_small_file(const Packer& packer, const std::filesystem::path& path, unsigned seed);

}  // namespace framewell::fuzz
