#pragma once

#include <framewell/monitor.hpp>

namespace framewell::cli {

/// A GPU or MIG instance.
struct Room {
  std::string uuid;
  std::int64_t free = 0;
  std::int64_t capacity = 0;  ///< What would be free if every process left.
};

/// Those that give a figure, and that CUDA_VISIBLE_DEVICES allows.
std::vector<Room> visible_rooms(const Snapshot& snapshot);

}  // namespace framewell::cli
