#pragma once

#include <array>

#include <framewell/result.hpp>

#include "server/protocol/members.hpp"

namespace framewell::server::protocol {

inline constexpr std::array threshold_names{
    "conf", "iou", "classes", "max_detections", "top_k", "text_threshold", "unclip"};

/// A client may lower its priority and shorten its deadline, but never the reverse.
RequestOptions options_from(const Members& parameters, const ModelInfo& model,
                            const RequestOptions& defaults);

/// Not one that other servers reserve, as their clients add those unasked.
std::optional<std::string> first_unknown(const Members& parameters);

}  // namespace framewell::server::protocol
