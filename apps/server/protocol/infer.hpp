#pragma once

#include "server/http/reply.hpp"
#include "server/models/repository.hpp"

namespace framewell::server::protocol {

/// Returns once the request is in the model's queue, or throws why it is malformed.
void infer(const std::string& name, const ServedModel& model, const Request& request,
           const RequestOptions& defaults, std::int64_t max_pixels, const Reply& reply);

}  // namespace framewell::server::protocol
