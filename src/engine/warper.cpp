#include <framewell/warp.hpp>

#include "backend/cuda_loader.hpp"
#include "core/fail.hpp"
#include "core/os.hpp"
#include "engine/runtime_impl.hpp"
#include "warp/spatial/cpu_kernels.hpp"
#include "warp/spatial/warper_impl.hpp"

namespace framewell {

Warper::Warper(const Runtime& runtime, const WarperOptions& options) {
  if (options.threads < 0) {
    fail(ErrorCode::invalid_argument, "a warper cannot have {} threads", options.threads);
  }
  const std::shared_ptr<Device>& device = Runtime::Impl::of(runtime).hardware.best();
  const int useful =
      std::min(os::core_count(), device->is_gpu() ? Courier::max_threads : INT32_MAX);
  auto team =
      std::make_shared<Team>(options.threads == 0 ? useful : std::min(options.threads, useful));
  std::unique_ptr<warp::Kernels> kernels = device->is_gpu()
                                               ? load_cuda_module().make_warp_kernels(device)
                                               : std::make_unique<warp::CpuKernels>(team);
  impl_ = std::make_shared<Impl>(device, std::move(team), std::move(kernels));
}

void Warper::warp(const Transform& transform, const TensorView& input, const OutputTensor& output,
                  const WarpOptions& options) const {
  impl_->warp({&transform, 1}, false, input, output, options);
}

void Warper::warp_batch(std::span<const Transform> transforms, const TensorView& input,
                        const OutputTensor& output, const WarpOptions& options) const {
  impl_->warp(transforms, true, input, output, options);
}

void Warper::coordinates(const Transform& transform, const Shape& input, const OutputTensor& output,
                         const CoordinateOptions& options) const {
  impl_->coordinates(transform, input, output, options);
}

}  // namespace framewell
