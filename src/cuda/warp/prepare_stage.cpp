#include "cuda/warp/prepare_stage.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/frame_event.hpp"

namespace framewell::cuda {
namespace {

constexpr std::int64_t plan_bytes = sizeof(warp::FramePlan);

}  // namespace

PrepareStage::PrepareStage(Gpu& gpu, const std::string& owner, const Preparation& preparation,
                           const ImageTarget& target, int max_frames)
    : preparation_(preparation),
      gpu_(gpu.gpu()),
      max_frames_(max_frames),
      table_(gpu.allocate(max_frames * plan_bytes, {owner, MemoryPurpose::tables})),
      staging_(gpu, table_.size(), {owner, MemoryPurpose::tables}),
      arguments_{.plans = reinterpret_cast<const warp::FramePlan*>(table_.data()),
                 .target = target,
                 .mix = warp::channel_mix(preparation),
                 .width = preparation.width,
                 .height = preparation.height,
                 .channels = preparation.channels} {
  warp::check_target(target);
}

void PrepareStage::bind(Stream& stream, std::span<const Frame> frames, int padded,
                        std::span<const Region> regions) {
  if (padded < std::ssize(frames) || padded > max_frames_) {
    fail(ErrorCode::internal, "{} frames padded to {} do not fit a slot of {}", frames.size(),
         padded, max_frames_);
  }
  bound_ = 0;
  auto* plans = reinterpret_cast<warp::FramePlan*>(staging_.host().data());
  std::fill_n(plans, padded, warp::FramePlan());
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const Frame& frame = frames[index];
    if (frame.view().location.gpu != gpu_) {
      fail(ErrorCode::internal, "a frame was not brought to GPU {} before its batch", gpu_);
    }
    plans[index] =
        warp::plan_frame(frame, preparation_, regions.empty() ? Region() : regions[index]);
  }
  // The table goes first, so that it travels while the frames are still being written.
  staging_.upload(stream, table_.data(), padded * plan_bytes);
  const Event* last = nullptr;  // The regions of one frame come together.
  for (const Frame& frame : frames) {
    if (ready_event(frame) != nullptr && ready_event(frame).get() != last)
      stream.wait(*ready_event(frame));
    last = ready_event(frame).get();
  }
  bound_ = padded;
}

void PrepareStage::enqueue(Stream& stream, int padded) const {
  if (padded > bound_) {
    fail(ErrorCode::internal, "{} frames were launched, but {} bound", padded, bound_);
  }
  launch_prepare(arguments_, padded, native(stream));
}

}  // namespace framewell::cuda
