#pragma once

#include <string>

#include <framewell/runtime.hpp>

namespace framewell::server {

/// A JPEG of the frame as a viewer shows it, shrunk until no side is over `longest_side`.
std::string preview_jpeg(const Runtime& runtime, const Frame& frame, int longest_side);

}  // namespace framewell::server
