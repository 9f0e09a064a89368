#pragma once

#include "cli/warp/picture.hpp"

namespace framewell::cli {

/// An RGB image of the warped input, or of its middle slice, in true proportions and under the
/// lines of a grid that was square on the input.
Picture preview_of(const Warper& warper, const Picture& input, Transform transform,
                   WarpOptions options);

}  // namespace framewell::cli
