#include "cuda/backend/graph_slot.hpp"

#include "core/elements.hpp"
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

template <typename Job>
std::vector<Recipient> recipients_of(std::span<const Job> jobs) {
  std::vector<Recipient> recipients;
  recipients.reserve(jobs.size());
  for (const Job& job : jobs) recipients.push_back({job.result, &job.destination});
  return recipients;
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

GraphSlot::GraphSlot(const Network& network, const Compilation& compilation, int index,
                     Transfer& transfer, const Log& log)
    : network_(network),
      transfer_(transfer),
      output_pool_(compilation.commons->share<OutputPool>(
          "outputs", [&] { return std::make_shared<OutputPool>(network.gpu, network.name); })),
      vision_(compilation.vision),
      turns_(compilation.commons->share<Turns>(fmt::format("slot {}", index),
                                               [] { return std::make_shared<Turns>(); })),
      timer_(*network.gpu, marks),
      arena_(network, *compilation.commons, index) {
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
  if (vision_->second_input) {
    second_input_ = transfer.to_device(*vision_->second_input, Loan::for_this_call);
    if (second_input_->ready) arena_.stream().wait(*second_input_->ready);
  }
  if (vision_->head.kind == Head::raw) return;
  if (vision_->head.kind == Head::db) {
    const std::int64_t bytes =
        vision_->head.scores.frame_stride * size_of(program.buffer(program.outputs.at(0)).type);
    text_map_ = compilation.commons->block(gpu, MemoryKind::pinned, index, bytes,
                                           {network.name, MemoryPurpose::staging});
    return;
  }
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
  head_.emplace(gpu, network.name, fitted_to(vision_->head, outputs.at(0).shape), outputs,
                max_frames);
}

void GraphSlot::add_holdings(Holdings& holdings) const {
  arena_.add_holdings(holdings);
  if (text_map_) holdings[text_map_.get()] = text_map_->size();
  // The driver does not say what a graph takes.
  constexpr std::int64_t node_bytes = 4 << 10;
  holdings[this] = captures_ * std::ssize(network_.program.steps) * node_bytes;
}

void GraphSlot::enqueue_frames(int bucket) {
  Stream& stream = arena_.stream();
  timer_.mark(stream, start);
  prepare_.value().enqueue(stream, bucket * frames_per_item_);
  for (int item = 0; second_input_ && item < bucket; ++item) {
    arena_.enter(1, second_input_->tensor.view().data, item);
  }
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

/// After a failure the stream may still use the jobs' inputs and outputs, which would be reused.
template <typename Job, typename Work>
void GraphSlot::guarded(std::span<const Job> jobs, Replay& replay, Work work) {
  const Current current(*network_.gpu);
  std::unique_lock turn(*turns_);
  *arena_.overflow() = 0;
  try {
    work();
  } catch (const Error& error) {
    arena_.stream().hold(std::make_shared<std::vector<Job>>(jobs.begin(), jobs.end()));
    if (error.code() != ErrorCode::deadline_exceeded) arena_.stream().finish();
    throw;
  }
  turn.unlock();
  if (replay.captured()) return;
  replay.capture_if_due();
  if (replay.captured()) ++captures_;
}

void GraphSlot::run(std::span<const FrameJob> jobs) {
  const int bucket = network_.bucket_for(divide_up(std::ssize(jobs), frames_per_item_));
  Replay& replay = frame_graphs_.at(bucket);
  guarded(jobs, replay, [&] {
    Stream& stream = arena_.stream();
    std::vector<Frame> frames;
    std::vector<Region> regions;
    std::vector<HeadRequest> requests;
    for (const FrameJob& job : jobs) {
      frames.push_back(job.frame);
      regions.push_back(job.region);
      requests.push_back({place(job.frame, vision_.value().preparation, job.region), job.options});
    }
    prepare_.value().bind(stream, frames, bucket * frames_per_item_, regions);
    if (head_) head_->bind(stream, requests, bucket * frames_per_item_);
    replay.launch_only();

    const std::vector<Result*> results = results_of(jobs);
    if (head_) {
      head_->collect(stream, results);
    } else if (text_map_) {
      collect_lines(requests, results);
    } else {
      deliver_outputs(recipients_of(jobs), frames_per_item_);
    }
    report_times(results, head_.has_value());
  });
}

void GraphSlot::run(std::span<const TensorJob> jobs) {
  const int bucket = network_.bucket_for(std::ssize(jobs));
  Replay& replay = tensor_graphs_.at(bucket);
  guarded(jobs, replay, [&] {
    Stream& stream = arena_.stream();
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
    arena_.fill_inputs(static_cast<int>(jobs.size()), bucket);
    replay.launch_only();

    deliver_outputs(recipients_of(jobs), 1);
    report_times(results_of(jobs), false);
  });
}

void GraphSlot::collect_lines(std::span<const HeadRequest> requests,
                              std::span<Result* const> results) {
  Stream& stream = arena_.stream();
  const HeadSpec& head = vision_.value().head;
  const graph::View& view = network_.program.outputs[0];
  const DataType type = network_.program.buffer(view).type;
  stream.finish();
  const auto began = Clock::now();
  for (std::int64_t index = 0; index < std::ssize(results); ++index) {
    const HeadRequest& request = requests[index];
    const std::int64_t pixels =
        std::int64_t{shown_rows(head, request.placement)} * head.input_width;
    stream.copy(text_map_->data(),
                arena_.address(view) + index * head.scores.frame_stride * size_of(type),
                pixels * size_of(type));
    stream.finish();
    Tensor map({.type = type, .shape = {pixels}, .data = text_map_->data()});
    if (type != DataType::float32)
      map = tensor_of(DataType::float32, {pixels}, elements_of<float>(map));
    results[index]->lines =
        find_lines(head, map.floats().data(), request.placement, *request.options);
  }
  const double taken = milliseconds(Clock::now() - began);
  for (Result* result : results) result->timing.head_ms = taken;
}

void GraphSlot::deliver_outputs(std::span<const Recipient> jobs, std::int64_t per_item) {
  std::vector<BatchOutput> outputs;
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
    outputs.push_back({network_.output_names[index], {type, shape, arena_.address(view)}});
  }
  deliver(outputs, jobs, arena_.stream(), *output_pool_, transfer_);
}

void GraphSlot::report_times(std::span<Result* const> results, bool with_head) const {
  const double prepare = timer_.milliseconds(start, prepared);
  const double network = timer_.milliseconds(prepared, inferred);
  const double head = with_head ? timer_.milliseconds(inferred, decoded) : 0;
  for (Result* result : results) {
    result->timing.prepare_ms = prepare;
    result->timing.network_ms = network;
    if (with_head) result->timing.head_ms = head;
  }
}

}  // namespace framewell::cuda
