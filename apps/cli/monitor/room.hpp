#pragma once

#include <framewell/monitor.hpp>

namespace framewell::cli {

/// A GPU or MIG instance that a program could be sent to.
struct Room {
  std::string uuid;
  std::int64_t free = 0;
};

/// The one with the most free memory among those that CUDA_VISIBLE_DEVICES leaves in view.
std::optional<Room> most_room(const Snapshot& snapshot);

}  // namespace framewell::cli
