#pragma once

#include "heads/head.hpp"

namespace framewell::heads {

/// For a shape of four axes. Where both would do, channels come first.
bool has_channels_last(const Shape& shape);

/// Takes each setting from the options, else from the metadata, else from the head's custom.
Preparation choose_preparation(const TensorInfo& input, const HeadSpec& head,
                               const Metadata& metadata, const InputOptions& options);

}  // namespace framewell::heads
