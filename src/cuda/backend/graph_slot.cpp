#include "cuda/backend/graph_slot.hpp"

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell::cuda {
namespace {

template <typename Job>
std::vector<Result*> results_of(std::span<const Job> jobs) {
  std::vector<Result*> results;
  results.reserve(jobs.size());
  for (const Job& job : jobs) results.push_back(job.result);
  return results;
}

}  // namespace

ImageTarget image_target(const Network& network, const VisionSpec& vision, void* data) {
  const graph::View& entered = network.program.entries.at(0).output;
  const graph::View view = vision.channels_last ? transposed(entered, {0, 3, 1, 2}) : entered;
  const graph::Buffer& buffer = network.program.buffer(view);
  return {.data = data,
          .type = buffer.type,
          .frame_stride = buffer.elements / view.shape[0],
          .channel_stride = view.strides[1],
          .row_stride = view.strides[2],
          .pixel_stride = view.strides[3],
          .padded_channels = static_cast<int>(view.shape[1])};
}

GraphSlot::GraphSlot(const Network& network, const Compilation& compilation, Transfer& transfer,
                     const Log& log)
    : network_(network),
      transfer_(transfer),
      vision_(compilation.vision),
      timer_(*network.gpu, marks),
      arena_(network) {
  Gpu& gpu = *network.gpu;
  for (const int bucket : compilation.buckets) {
    const std::string name = fmt::format("{} at batch {}", network.name, bucket);
    tensor_graphs_.try_emplace(
        bucket, gpu, arena_.stream(), [this, bucket] { enqueue_tensors(bucket); },
        compilation.cuda_graphs, name, log);
    if (!vision_) continue;
    frame_graphs_.try_emplace(
        bucket, gpu, arena_.stream(), [this, bucket] { enqueue_frames(bucket); },
        compilation.cuda_graphs, name, log);
  }
  if (!vision_) return;

  const graph::Program& program = network.program;
  const graph::View& input = program.entries.at(0).output;
  frames_per_item_ = static_cast<int>(input.shape[0]);
  const int max_frames = frames_per_item_ * network.max_items();
  prepare_.emplace(gpu, network.name, vision_->preparation,
                   image_target(network, *vision_, arena_.address(input)), max_frames);
  if (vision_->mask) {
    mask_ = transfer.to_device(*vision_->mask, Loan::for_this_call);
    if (mask_->ready) arena_.stream().wait(*mask_->ready);
  }
  if (vision_->head.kind == Head::raw) return;
  std::vector<TensorView> outputs;
  for (const graph::View& view : program.outputs) {
    Shape shape = view.shape;
    shape.at(0) = max_frames;
    outputs.push_back({program.buffer(view).type,
                       shape,
                       arena_.address(view),
                       dense_strides(shape),
                       {gpu.gpu()}});
  }
  head_.emplace(gpu, network.name, vision_->head, outputs, max_frames);
}

void GraphSlot::enqueue_frames(int bucket) {
  Stream& stream = arena_.stream();
  timer_.mark(stream, start);
  prepare_.value().enqueue(stream, bucket * frames_per_item_);
  for (int item = 0; mask_ && item < bucket; ++item)
    arena_.enter(1, mask_->tensor.view().data, item);
  enqueue_tensors(bucket);
  if (!head_) return;
  head_->enqueue(stream, bucket * frames_per_item_);
  timer_.mark(stream, decoded);
}

void GraphSlot::enqueue_tensors(int bucket) {
  timer_.mark(arena_.stream(), prepared);
  arena_.enqueue(bucket);
  timer_.mark(arena_.stream(), inferred);
}

void GraphSlot::launch(Replay& replay) {
  const bool captured = replay.captured();
  replay.launch();
  if (replay.captured() && !captured) ++captures_;
}

/// After a failure the stream may still read the jobs' inputs, which their callers get back.
template <typename Job, typename Work>
void GraphSlot::guarded(std::span<const Job> jobs, Work work) {
  const Current current(*network_.gpu);
  try {
    work();
  } catch (const Error& error) {
    arena_.stream().hold(std::make_shared<std::vector<Job>>(jobs.begin(), jobs.end()));
    if (error.code() != ErrorCode::deadline_exceeded) arena_.stream().finish();
    throw;
  }
}

void GraphSlot::run(std::span<const FrameJob> jobs) {
  guarded(jobs, [&] {
    Stream& stream = arena_.stream();
    const int bucket = network_.bucket_for(divide_up(std::ssize(jobs), frames_per_item_));
    std::vector<Frame> frames;
    std::vector<HeadRequest> requests;
    for (const FrameJob& job : jobs) {
      frames.push_back(job.frame);
      requests.push_back({place(job.frame, vision_.value().preparation), job.options});
    }
    prepare_.value().bind(stream, frames, bucket * frames_per_item_);
    if (head_) head_->bind(stream, requests, bucket * frames_per_item_);
    launch(frame_graphs_.at(bucket));

    const std::vector<Result*> results = results_of(jobs);
    if (head_) {
      head_->collect(stream, results);
    } else {
      download_outputs(results, frames_per_item_);
    }
    report_times(results, head_.has_value());
  });
}

void GraphSlot::run(std::span<const TensorJob> jobs) {
  guarded(jobs, [&] {
    Stream& stream = arena_.stream();
    const int bucket = network_.bucket_for(std::ssize(jobs));
    for (const TensorJob& job : jobs) {
      for (const DeviceTensor& input : job.inputs) {
        if (input.ready) stream.wait(*input.ready);
      }
    }
    timer_.mark(stream, start);
    for (std::int64_t item = 0; item < std::ssize(jobs); ++item) {
      const std::vector<DeviceTensor>& inputs = jobs[item].inputs;
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        arena_.enter(i, inputs[i].tensor.view().data, item);
      }
    }
    launch(tensor_graphs_.at(bucket));

    const std::vector<Result*> results = results_of(jobs);
    download_outputs(results, 1);
    report_times(results, false);
  });
}

void GraphSlot::download_outputs(std::span<Result* const> results, std::int64_t per_item) {
  // Waits here, where it holds none of the staging that other threads upload through.
  arena_.stream().finish();
  const graph::Program& program = network_.program;
  for (std::size_t index = 0; index < program.outputs.size(); ++index) {
    const graph::View& view = program.outputs[index];
    const DataType type = program.buffer(view).type;
    Shape shape = view.shape;
    if (per_item > 1 && (shape.empty() || shape[0] != per_item)) {
      fail(ErrorCode::unsupported, "the output {} has no row for each of {} frames",
           to_string(shape), per_item);
    }
    if (per_item > 1) shape[0] = 1;

    // One copy for the batch; the results share it.
    const std::int64_t size = checked_bytes(type, shape);
    const std::int64_t total = size * std::ssize(results);
    const std::shared_ptr<std::byte[]> bytes(new std::byte[total]);
    transfer_.download(arena_.stream(), arena_.address(view),
                       {bytes.get(), static_cast<std::size_t>(total)});
    for (std::int64_t i = 0; i < std::ssize(results); ++i) {
      results[i]->outputs[network_.output_names[index]] =
          Tensor({.type = type, .shape = shape, .data = bytes.get() + i * size}, bytes);
    }
  }
}

void GraphSlot::report_times(std::span<Result* const> results, bool with_head) const {
  const double prepare = timer_.milliseconds(start, prepared);
  const double network = timer_.milliseconds(prepared, inferred);
  const double head = with_head ? timer_.milliseconds(inferred, decoded) : 0;
  for (Result* result : results) {
    result->timing.prepare_ms = prepare;
    result->timing.network_ms = network;
    result->timing.head_ms = head;
  }
}

}  // namespace framewell::cuda
