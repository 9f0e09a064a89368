#pragma once

#include <memory>
#include <string>

#include <framewell/video.hpp>

#include "core/log.hpp"
#include "device/device.hpp"

namespace framewell {

/// Frames that NVDEC decodes lie on `device`. Those that the CPU decodes lie in host memory.
std::unique_ptr<Source> open_source(const std::string& source, const SourceOptions& options,
                                    const std::shared_ptr<Device>& device, const Log& log);

}  // namespace framewell
