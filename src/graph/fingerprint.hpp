#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace framewell {

/// A short key that stands for the bytes.
std::string fingerprint(std::span<const std::byte> bytes);

}  // namespace framewell
