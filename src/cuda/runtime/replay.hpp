#pragma once

#include <functional>
#include <string>

#include "cuda/runtime/gpu.hpp"

namespace framewell::cuda {

/// Launches the same work again and again, as one CUDA graph once it has been captured.
///
/// The first launch is direct, so that libraries load what they need, and is followed by a
/// thread-local capture. Where that fails, as when the host program synchronises the device, it
/// says so once, launches directly, and tries again later.
class Replay {
 public:
  /// `enqueue` must put the same work on `stream` each time. `name` is for the log.
  Replay(Gpu& gpu, Stream& stream, std::function<void()> enqueue, bool use_graph, std::string name,
         Log log);

  void launch();
  bool captured() const noexcept;
};

}  // namespace framewell::cuda
