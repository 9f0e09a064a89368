#pragma once

#include <mutex>

#include "warp/spatial/operands.hpp"
#include "warp/spatial/workspace.hpp"

namespace framewell {

/// Checks all of a call before it queues any of it.
class Warper::Impl {
 public:
  Impl(std::shared_ptr<Device> device, std::shared_ptr<Team> team,
       std::unique_ptr<warp::Kernels> kernels)
      : workspace_(std::move(device), std::move(team), std::move(kernels)) {}

  void warp(std::span<const Transform> transforms, bool batch, const TensorView& input,
            const OutputTensor& output, const WarpOptions& options);
  void coordinates(const Transform& transform, const Shape& input, const OutputTensor& output,
                   const CoordinateOptions& options);

 private:
  /// Adds the route's own fields to `arrays`, whose first is the output.
  warp::Route checked_route(const Transform& transform, const Shape& input, warp::Layout layout,
                            Shape others, std::vector<TensorView>& arrays) const;

  std::mutex mutex_;
  warp::Workspace workspace_;
};

}  // namespace framewell
