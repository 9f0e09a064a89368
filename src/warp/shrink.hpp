#pragma once

#include <framewell/frame.hpp>

namespace framewell {

/// As to_rgb, with no side over `longest_side`. Each pixel is the mean of the area that it covers.
Frame shrink_to_rgb(const Frame& frame, int longest_side);

}  // namespace framewell
