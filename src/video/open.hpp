#pragma once

#include <memory>
#include <string>

#include <framewell/pack.hpp>
#include <framewell/video.hpp>

#include "core/log.hpp"
#include "device/device.hpp"

namespace framewell {

using PackerMaker = std::function<Packer(const PackerOptions&)>;

/// Frames that the GPU decodes or unpacks lie on `device`, and the CPU's lie in host memory.
/// A packed file needs `make_packer`.
std::unique_ptr<Source> open_source(const std::string& source, const SourceOptions& options,
                                    const std::shared_ptr<Device>& device, const Log& log,
                                    const PackerMaker& make_packer = {});

}  // namespace framewell
