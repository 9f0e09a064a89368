#include "engine/intake.hpp"

#include "core/fail.hpp"

namespace framewell {

Intake::Intake(const std::shared_ptr<Device>& device,
               std::span<const std::shared_ptr<Device>> other_gpus, const std::string& owner)
    : transfer_(device, owner) {
  transfer_.reserve();
  for (const auto& gpu : other_gpus) from_gpus_.try_emplace(gpu->gpu(), gpu, owner);
}

Frame Intake::take(const Frame& frame, Loan loan) {
  const auto from = from_gpus_.find(frame.view().location.gpu);
  return from == from_gpus_.end() ? transfer_.to_device(frame, loan)
                                  : from->second.transfer.to_host(frame);
}

DeviceTensor Intake::take(const Tensor& tensor, Loan loan) {
  const auto from = from_gpus_.find(tensor.view().location.gpu);
  if (from == from_gpus_.end()) return transfer_.to_device(tensor, loan);
  Fetcher& fetcher = from->second;
  const DeviceTensor dense = fetcher.transfer.to_device(tensor, Loan::until_released);
  const std::unique_ptr<Stream> stream = fetcher.gpu->make_stream();
  if (dense.ready) stream->wait(*dense.ready);
  return {Tensor::make(tensor.type(), tensor.shape(), [&](std::span<std::byte> bytes) {
    fetcher.transfer.download(*stream, dense.tensor.view().data, bytes);
  })};
}

void check_not_empty(const Frame& frame) {
  if (frame.empty()) {
    fail(ErrorCode::invalid_argument, "a frame must hold a picture, but an empty one was given");
  }
}

}  // namespace framewell
