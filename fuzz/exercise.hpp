#pragma once

#include <string_view>

namespace framewell::fuzz {

enum class Outcome { not_imported, not_lowered, lowered };

/// Takes a model's bytes as far as a load does without a device. Bad input may be refused with an
/// Error that says so; any other exception is a fault, as is a program that a GPU could not run
/// within its buffers.
Outcome exercise(std::string_view bytes);

}  // namespace framewell::fuzz
