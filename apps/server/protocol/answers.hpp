#pragma once

#include <memory>
#include <string>
#include <vector>

#include <framewell/result.hpp>

#include "server/protocol/infer_request.hpp"

namespace framewell::server::protocol {

/// What an engine gave for one request, none of it an error.
struct Answers {
  bool of_frames = false;
  /// With a choice of classes, the model among whose labels they were looked up.
  std::shared_ptr<const ModelInfo> classes_of;
  std::vector<Result> found;  ///< The head's for each frame, if any of its outputs is wanted.
  std::vector<Result> raw;    ///< With the model's own outputs: one, or one for each frame.
};

Response respond(const std::string& model, const Wishes& wishes, const Answers& answers);

}  // namespace framewell::server::protocol
