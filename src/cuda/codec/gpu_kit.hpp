#pragma once

#include "codec/kit.hpp"
#include "core/log.hpp"
#include "device/device.hpp"

namespace framewell::cuda {

codec::Kit make_codec_kit(const std::shared_ptr<Device>& device, const Log& log);

}  // namespace framewell::cuda
