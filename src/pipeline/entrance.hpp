#pragma once

#include <memory>
#include <optional>

#include "engine/runtime_impl.hpp"
#include "pipeline/job.hpp"
#include "schedule/rate_cap.hpp"

namespace framewell::pipeline {

/// What one source's frames meet first, on the thread that brings them: the cap on their rate, and
/// their one copy to the GPU.
class Entrance {
 public:
  /// `host` copies borrowed frames where no model wants them on a GPU.
  Entrance(Runtime::Impl& runtime, Transfer& host, bool uploads, std::optional<double> max_fps);

  /// Null for a frame that comes too soon. What it returns borrows nothing.
  JobPtr pass(SourceFrame picture, double time);

 private:
  Frame upload(const Frame& frame);

  Runtime::Impl& runtime_;
  Transfer& host_;
  bool uploads_;
  std::optional<schedule::RateCap> cap_;
  /// All its host frames go to one GPU, so that it has one share to be measured by.
  std::shared_ptr<Device> home_;
};

}  // namespace framewell::pipeline
