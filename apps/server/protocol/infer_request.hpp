#pragma once

#include <optional>
#include <string>
#include <vector>

#include <framewell/result.hpp>

#include "server/protocol/input.hpp"

namespace framewell::server::protocol {

struct WantedOutput {
  std::string name;
  bool binary = false;
  std::uint64_t classes = 0;  ///< Of the classification extension. 0 means the tensor itself.
};

/// What the client asks of the response. It holds nothing of the body.
struct Wishes {
  std::optional<std::string> id;
  std::vector<WantedOutput> outputs;  ///< Empty means all.
  bool binary = false;                ///< For all.
};

struct InferRequest {
  std::vector<Input> inputs;
  RequestOptions options;
  Wishes wishes;
  std::optional<std::string> unknown_parameter;
  /// A large body, to keep while the request waits. So the limit on bodies also bounds what they
  /// become: a copy on a GPU, or the tensor that JSON spells.
  std::shared_ptr<const void> large_body;
};

/// Checks its form, and not whether it fits the model, whose labels its parameters may name.
InferRequest read_infer_request(const Request& request, const ModelInfo& model,
                                const RequestOptions& defaults);

}  // namespace framewell::server::protocol
