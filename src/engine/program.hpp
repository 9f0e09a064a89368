#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "schedule/batch_queue.hpp"

namespace framewell {

/// A model compiled for one set of item shapes, and how far its jobs may be batched.
struct Program {
  std::shared_ptr<Backend> backend;  ///< Requests may outlive their engine.
  std::unique_ptr<Executable> executable;
  schedule::Lane frames;
  schedule::Lane tensors;
};

}  // namespace framewell
