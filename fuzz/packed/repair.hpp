#pragma once

#include <cstddef>
#include <span>

namespace framewell::fuzz {

/// Seals whatever looks like a record, a head or an index, so that a change gets past its checksum.
void repair_checksums(std::span<std::byte> file);

}  // namespace framewell::fuzz
