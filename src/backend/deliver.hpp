#pragma once

#include "backend/backend.hpp"

namespace framewell {

/// One output of a batch in a GPU's memory: the first job's share, which the others' follow.
struct BatchOutput {
  std::string name;
  TensorView first;
};

struct Recipient {
  Result* result = nullptr;
  const Destination* destination = nullptr;
};

/// Gives each job its share of what `stream` is writing, and returns once all have it. Only the
/// shares of those that want them on the host cross the bus. A request whose own GPU memory cannot
/// be had gets the error in its result, and the others go on.
void deliver(std::span<const BatchOutput> outputs, std::span<const Recipient> jobs, Stream& stream,
             OutputPool& pool, Transfer& transfer);

}  // namespace framewell
