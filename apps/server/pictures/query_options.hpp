#pragma once

#include <map>
#include <string>

#include <framewell/result.hpp>

namespace framewell::server {

/// `defaults` with a client's options: the request keys of a pipeline file, and `classes`. So that
/// no client can starve the cameras, it can only lower its priority and shorten its deadline.
RequestOptions options_in_query(const std::multimap<std::string, std::string>& query,
                                const ModelInfo& model, const RequestOptions& defaults);

}  // namespace framewell::server
