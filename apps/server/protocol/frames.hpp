#pragma once

#include <string_view>

#include "server/http/reply.hpp"
#include "server/models/repository.hpp"
#include "server/protocol/infer_request.hpp"

/// The input that an image model has beside its own: UINT8 [N,H,W,3], in RGB.
namespace framewell::server::protocol {

inline constexpr std::string_view frames_input = "frames";

/// Whether the model has no such input of its own, or one of another type.
bool means_frames(const ModelInfo& model, std::string_view input, DataType type);

/// In one request.
int most_frames(const ServedModel& model);

/// Each frame is a request of its own to the engine, so it shares a batch with anybody's.
void submit_frames(const std::string& name, const ServedModel& model, InferRequest request,
                   std::int64_t max_pixels, const Reply& reply);

}  // namespace framewell::server::protocol
