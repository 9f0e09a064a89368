#include "pipeline/entrance.hpp"

#include <algorithm>

#include "core/frame_event.hpp"

namespace framewell::pipeline {

Entrance::Entrance(Runtime::Impl& runtime, Transfer& host, bool uploads,
                   std::optional<double> max_fps)
    : runtime_(runtime), host_(host), uploads_(uploads), cap_(max_fps) {}

JobPtr Entrance::pass(SourceFrame picture, double time) {
  if (cap_ && !cap_->passes(time)) return nullptr;
  auto job = std::make_unique<Job>();
  job->uploaded = upload(picture.frame);
  const Frame& given = picture.frame;
  if (given.view().location.on_gpu() || !given.owner()) picture.frame = job->uploaded;
  job->result.picture = std::move(picture);
  job->time = time;
  return job;
}

Frame Entrance::upload(const Frame& frame) {
  const Location& location = frame.view().location;
  if (location.on_gpu()) {
    if (ready_event(frame) != nullptr && frame.owner()) return frame;
    // Now, while the stream that it names is sure to exist.
    return runtime_.site_for(location).transfer.to_device(frame, Loan::for_this_call);
  }
  if (!uploads_) return host_.to_device(frame, Loan::for_this_call);
  if (!home_) home_ = runtime_.device_for_source();
  Site& site = *std::ranges::find(runtime_.sites, home_, &Site::device);
  return site.transfer.to_device(frame, Loan::for_this_call);
}

}  // namespace framewell::pipeline
