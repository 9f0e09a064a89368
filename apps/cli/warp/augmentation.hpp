#pragma once

#include "cli/warp/options.hpp"
#include "cli/warp/picture.hpp"

namespace framewell::cli {

/// What the flags mean for this input: the lens, and then the steps as typed. Refuses a step that
/// does not suit it, even one that is seldom drawn.
Augmentation augmentation_for(const Picture& input, const WarpCommandOptions& options,
                              Console& console);

/// Gives each patch that has no corner the whole voxel nearest to centring it, so that cutting
/// blurs nothing. Not with a rotation: a quarter turn needs the exact centre to fit its new sides.
void centre_patches(Transform& transform, Shape sides);

/// Where the output's voxels lie among the input's. Only cutting and stretching move
/// them; other steps move the picture over them.
std::vector<AxisGrid> grid_of(const Transform& transform, const Shape& sides);

}  // namespace framewell::cli
