#include "engine/intake.hpp"

#include "core/fail.hpp"

namespace framewell {

Intake::Intake(const std::shared_ptr<Device>& device, std::shared_ptr<Device> runtime_device,
               const std::string& owner)
    : transfer_(device, owner), runtime_device_(std::move(runtime_device)) {
  transfer_.reserve();
  if (device->gpu() != runtime_device_->gpu()) from_gpu_.emplace(runtime_device_, owner);
}

Frame Intake::take(const Frame& frame, Loan loan) {
  if (from_gpu_ && frame.view().location.on_gpu()) return from_gpu_->to_host(frame);
  return transfer_.to_device(frame, loan);
}

DeviceTensor Intake::take(const Tensor& tensor, Loan loan) {
  if (!from_gpu_ || !tensor.view().location.on_gpu()) return transfer_.to_device(tensor, loan);
  const DeviceTensor dense = from_gpu_->to_device(tensor, Loan::until_released);
  const std::unique_ptr<Stream> stream = runtime_device_->make_stream();
  if (dense.ready) stream->wait(*dense.ready);
  return {Tensor::make(tensor.type(), tensor.shape(), [&](std::span<std::byte> bytes) {
    from_gpu_->download(*stream, dense.tensor.view().data, bytes);
  })};
}

void check_not_empty(const Frame& frame) {
  if (frame.empty()) {
    fail(ErrorCode::invalid_argument, "a frame must hold a picture, but an empty one was given");
  }
}

}  // namespace framewell
