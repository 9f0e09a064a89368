#pragma once

#include <framewell/pipeline.hpp>

#include "server/http/refusal.hpp"

namespace framewell::server {

/// The Error of a load, as the operator should see it. Clients get refusal().
class LoadFailure : public Error {
 public:
  LoadFailure(const Error& error, const ModelSpec& spec);

  /// It names the model's files, but not their folders.
  const Refusal& refusal() const noexcept { return refusal_; }

 private:
  Refusal refusal_;
};

}  // namespace framewell::server
