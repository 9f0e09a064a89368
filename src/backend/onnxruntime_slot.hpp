#pragma once

#include "backend/backend.hpp"
#include "backend/onnxruntime_session.hpp"

namespace framewell::onnxruntime {

/// What the slots of one executable share.
struct Setup {
  std::shared_ptr<const Session> session;
  std::optional<VisionSpec> vision;
  TensorInfo image;   ///< One item of the input that frames fill.
  int max_items = 1;  ///< Above 1, items are stacked along the model's own batch axis.
};

/// `data` as the model's dense input.
ImageTarget target_in(void* data, const Setup& setup);

class SessionSlot final : public Slot {
 public:
  SessionSlot(const Setup& setup, std::shared_ptr<const Buffer> images);

  void run(std::span<const FrameJob> jobs) override;
  void run(std::span<const TensorJob> jobs) override;

 private:
  NamedTensors share_of(const std::vector<Tensor>& outputs, std::int64_t index,
                        std::int64_t count) const;

  const Setup& setup_;
  std::shared_ptr<const Buffer>
      images_;  ///< Room for `max_items` of the image input, if there is one.
};

}  // namespace framewell::onnxruntime
