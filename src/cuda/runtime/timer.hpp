#pragma once

#include <vector>

#include "cuda/runtime/gpu.hpp"

namespace framewell::cuda {

/// Times the work between marks on a stream by events, inside a captured graph too.
class Timer {
 public:
  Timer(Gpu& gpu, int marks);

  void mark(Stream& stream, int index);
  /// Waits for mark `to`.
  double milliseconds(int from, int to) const;

 private:
  std::shared_ptr<const Gpu> gpu_;
  std::vector<std::unique_ptr<Event>> marks_;
};

}  // namespace framewell::cuda
