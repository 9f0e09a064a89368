#pragma once

#include <filesystem>
#include <memory>

#include <framewell/pack.hpp>

#include "core/log.hpp"
#include "device/device.hpp"
#include "video/demuxer.hpp"

namespace framewell::video {

/// One file or camera. Without a `gpu` it decodes on the CPU.
std::unique_ptr<Source> open_stream(const Address& address, const SourceOptions& options,
                                    const std::shared_ptr<Device>& gpu, const Log& log);

/// Whether what open_stream gave is a camera, and not a file that is played as one.
bool is_camera(const Source& source);

/// Like open_stream, for a URL, which is opened again whenever it fails if it is a camera.
std::unique_ptr<Source> open_reconnecting(const Address& address, const SourceOptions& options,
                                          const std::shared_ptr<Device>& gpu, const Log& log);

/// One image, which is read anew each time that it is shown.
std::unique_ptr<Source> open_repeated_image(const Address& address, const SourceOptions& options,
                                            const Log& log);

/// The frames of a packed file. The packer works on `gpu`, or without one on the CPU.
std::unique_ptr<Source> open_packed(const std::string& path, const SourceOptions& options,
                                    const Packer& packer, const std::shared_ptr<Device>& gpu);

std::unique_ptr<Source> open_folder(const std::filesystem::path& folder,
                                    const SourceOptions& options, const Log& log);

}  // namespace framewell::video
