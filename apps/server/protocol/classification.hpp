#pragma once

#include <span>
#include <string>

#include "server/protocol/output.hpp"

namespace framewell::server::protocol {

/// Triton's classification extension: the `count` largest elements as "VALUE:INDEX:LABEL", of each
/// row or of the whole. The labels are used if there is one for each element.
Strings classify(const Tensor& tensor, bool by_rows, std::uint64_t count,
                 std::span<const std::string> labels);

}  // namespace framewell::server::protocol
