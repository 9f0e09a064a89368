#pragma once

#include "backend/backend.hpp"
#include "backend/onnxruntime_session.hpp"

namespace framewell::onnxruntime {

/// For the one model in `session`, which all shapes and slots share. Frames are prepared and
/// outputs decoded on the host, whatever the provider.
std::shared_ptr<Backend> make_backend(std::shared_ptr<const Session> session,
                                      std::shared_ptr<Device> host, const Log& log);

}  // namespace framewell::onnxruntime
