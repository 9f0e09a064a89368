#pragma once

#include <filesystem>
#include <memory>

#include "core/log.hpp"
#include "device/device.hpp"
#include "video/demuxer.hpp"

namespace framewell::video {

/// One file or camera. Without a `gpu` it decodes on the CPU.
std::unique_ptr<Source> open_stream(const Address& address, const SourceOptions& options,
                                    const std::shared_ptr<Device>& gpu, const Log& log);

std::unique_ptr<Source> open_folder(const std::filesystem::path& folder,
                                    const SourceOptions& options, const Log& log);

}  // namespace framewell::video
