#pragma once

#include <framewell/result.hpp>

#include "server/protocol/members.hpp"

namespace framewell::server::protocol {

/// A client may lower its priority and shorten its deadline, but never the reverse. Parameters that
/// are not known are passed over, as the protocol's clients expect.
RequestOptions options_from(const Members& parameters, const ModelInfo& model,
                            const RequestOptions& defaults);

}  // namespace framewell::server::protocol
