#pragma once

#include <optional>

#include "warp/region.hpp"

namespace framewell {

/// What a request shows of its frame: the corrected picture, or else `part`, which is in the
/// frame's own pixels and has passed check_region. Throws ErrorCode::invalid_argument for a
/// correction that makes no sense, or does not fit the frame.
Region corrected_region(const Frame& frame, const Correction& correction,
                        const std::optional<Quad>& part = std::nullopt);

}  // namespace framewell
