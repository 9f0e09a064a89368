#include "cuda/codec/gpu_kit.hpp"

#include "cuda/codec/chunks/gpu_chunk_coder.hpp"
#include "cuda/codec/frame_coder.hpp"
#include "cuda/runtime/timer.hpp"

namespace framewell::cuda {
namespace {

class GpuStopwatch final : public codec::Stopwatch {
 public:
  explicit GpuStopwatch(Gpu& gpu) : timer_(gpu, 2) {}

  void start(Stream& stream) override { timer_.mark(stream, 0); }
  void stop(Stream& stream) override { timer_.mark(stream, 1); }
  double milliseconds() const override { return timer_.milliseconds(0, 1); }

 private:
  Timer timer_;
};

}  // namespace

codec::Kit make_codec_kit(const std::shared_ptr<Device>& device, const Log& log) {
  const auto gpu = std::static_pointer_cast<Gpu>(device);
  return {.make_frame_coder = [gpu] { return make_frame_coder(gpu); },
          .make_chunk_coder = [gpu, log] { return make_chunk_coder(gpu, log); },
          .make_stopwatch = [gpu] { return std::make_unique<GpuStopwatch>(*gpu); }};
}

}  // namespace framewell::cuda
