#include "cuda/warp/spatial/gpu_kernels.hpp"

#include "cuda/runtime/check.hpp"
#include "cuda/runtime/gpu.hpp"
#include "cuda/warp/spatial/launches.hpp"

namespace framewell::cuda {
namespace {

class GpuKernels final : public warp::Kernels {
 public:
  explicit GpuKernels(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {}

  void filter(const warp::FilterPass& pass, Stream& stream) override {
    const Current current(*gpu_);
    check(launch_filter(pass, native(stream)), "filtering for a warp");
  }

  void sample(const warp::Sampling& job, Stream& stream) override {
    const Current current(*gpu_);
    check(launch_sampling(job, native(stream)), "warping");
  }

  void tabulate(const warp::Tabulation& job, Stream& stream) override {
    const Current current(*gpu_);
    check(launch_tabulation(job, native(stream)), "computing a warp's coordinates");
  }

 private:
  std::shared_ptr<Gpu> gpu_;
};

}  // namespace

std::unique_ptr<warp::Kernels> make_warp_kernels(const std::shared_ptr<Device>& device) {
  return std::make_unique<GpuKernels>(std::static_pointer_cast<Gpu>(device));
}

}  // namespace framewell::cuda
