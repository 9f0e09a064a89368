#include "backend/onnxruntime_slot.hpp"

#include <algorithm>
#include <utility>

#include "core/shape.hpp"

namespace framewell::onnxruntime {
namespace {

Tensor stacked(std::span<const TensorJob> jobs, std::size_t input) {
  const Tensor& first = jobs.front().inputs[input].tensor;
  if (jobs.size() == 1) return first;
  Shape shape = first.shape();
  shape[0] *= std::ssize(jobs);
  return Tensor::make(first.type(), shape, [&](std::span<std::byte> bytes) {
    std::byte* next = bytes.data();
    for (const TensorJob& job : jobs) {
      next = std::ranges::copy(job.inputs[input].tensor.bytes(), next).out;
    }
  });
}

/// Returns the milliseconds since `mark`, and moves it to now.
double lap(Clock::time_point& mark) {
  const auto before = std::exchange(mark, Clock::now());
  return milliseconds(mark - before);
}

}  // namespace

ImageTarget target_in(void* data, const Setup& setup) {
  const Shape strides = dense_strides(setup.image.shape);
  const bool last = setup.vision->channels_last;
  return {.data = data,
          .type = setup.image.type,
          .frame_stride = strides[0],
          .channel_stride = strides[last ? 3 : 1],
          .row_stride = strides[last ? 1 : 2],
          .pixel_stride = strides[last ? 2 : 3]};
}

SessionSlot::SessionSlot(const Setup& setup, std::shared_ptr<const Buffer> images)
    : setup_(setup), images_(std::move(images)) {}

void SessionSlot::run(std::span<const FrameJob> jobs) {
  const VisionSpec& vision = *setup_.vision;
  const int count = static_cast<int>(jobs.size());
  auto mark = Clock::now();
  Timing timing;

  const ImageTarget target = target_in(images_->data(), setup_);
  for (int index = 0; index < count; ++index) {
    prepare(jobs[index].frame, vision.preparation, target, index, jobs[index].region);
  }
  // An export with a fixed batch always takes all its rows.
  Shape shape = setup_.image.shape;
  shape[0] = std::max<std::int64_t>(shape[0], count);
  const std::int64_t frame_bytes = target.frame_stride * size_of(target.type);
  std::fill_n(images_->data() + count * frame_bytes, (shape[0] - count) * frame_bytes, std::byte{});
  std::vector inputs{Tensor({.type = target.type, .shape = shape, .data = target.data})};
  if (vision.second_input) {
    const TensorJob item{{{*vision.second_input}}};
    inputs.push_back(stacked(std::vector(shape[0] / setup_.image.shape[0], item), 0));
  }
  timing.prepare_ms = lap(mark);

  const std::vector<Tensor> outputs = setup_.session->run(inputs);
  timing.network_ms = lap(mark);

  for (int index = 0; index < count; ++index) {
    const FrameJob& job = jobs[index];
    if (vision.head.kind == Head::raw) {
      job.result->outputs = share_of(outputs, index, shape[0]);
    } else {
      decode(vision.head, outputs, index, place(job.frame, vision.preparation, job.region),
             *job.options, *job.result);
    }
  }
  timing.head_ms = lap(mark);
  for (const FrameJob& job : jobs) job.result->timing = timing;
}

void SessionSlot::run(std::span<const TensorJob> jobs) {
  auto mark = Clock::now();
  Timing timing;
  std::vector<Tensor> inputs(jobs.front().inputs.size());
  for (std::size_t input = 0; input < inputs.size(); ++input) inputs[input] = stacked(jobs, input);
  timing.prepare_ms = lap(mark);

  const std::vector<Tensor> outputs = setup_.session->run(inputs);
  timing.network_ms = lap(mark);

  for (std::int64_t index = 0; index < std::ssize(jobs); ++index) {
    jobs[index].result->outputs = share_of(outputs, index, std::ssize(jobs));
    jobs[index].result->timing = timing;
  }
}

/// An output that does not divide along its first axis is not made of rows, and goes to all.
NamedTensors SessionSlot::share_of(const std::vector<Tensor>& outputs, std::int64_t index,
                                   std::int64_t count) const {
  NamedTensors share;
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    Tensor tensor = outputs[output];
    if (!tensor.shape().empty() && tensor.shape()[0] % count == 0) {
      const std::int64_t rows = tensor.shape()[0] / count;
      tensor = slice_rows(tensor, index * rows, rows);
    }
    share.emplace(setup_.session->output_names()[output], std::move(tensor));
  }
  return share;
}

}  // namespace framewell::onnxruntime
