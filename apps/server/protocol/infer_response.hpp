#pragma once

#include <optional>
#include <span>
#include <string>

#include "server/http/message.hpp"
#include "server/protocol/output.hpp"

namespace framewell::server::protocol {

/// Every model has this one.
inline constexpr std::string_view model_version = "1";

/// It shares the binary tensors' memory.
Response infer_response(const std::string& model, const std::optional<std::string>& id,
                        std::span<const Output> outputs);

}  // namespace framewell::server::protocol
