#include "capi/polled_pipeline.hpp"

#include <framewell/json.hpp>

#include "text/json.hpp"

namespace framewell::capi {
namespace {

constexpr std::int64_t usual_queue_length = 256;
/// No callback follows a pipeline's end or its failure, so a poll looks for them.
constexpr std::chrono::milliseconds look_interval{20};

std::int64_t queue_length_of(const fw_pipeline_options& options) {
  if (options.queue_length < 0) {
    refuse(FW_INVALID_ARGUMENT, "queue_length is {}; give 0 or more", options.queue_length);
  }
  return options.queue_length > 0 ? options.queue_length : usual_queue_length;
}

Json source_event(const char* kind, const std::string& source) {
  return Json::object({{"event", kind}, {"source", source}});
}

}  // namespace

PolledPipeline::PolledPipeline(const Runtime& runtime, const PipelineFile& file,
                               const fw_pipeline_options& options)
    : source_defaults_(file.source_defaults),
      keep_frames_(options.keep_frames != 0),
      results_(queue_length_of(options)) {
  // If a later source is refused, the pipeline stops, and nobody can poll the earlier ones'
  // results.
  without_waiting_for_polls([&] { pipeline_.emplace(runtime, file.pipeline, callbacks()); });
}

void PolledPipeline::interrupt() {
  results_.close();
  events_.close();
}

PipelineCallbacks PolledPipeline::callbacks() {
  return {.on_result = [this](const FrameResult& frame) { post(frame); },
          .on_open =
              [this](const std::string& source, const SourceInfo& info) {
                events_.post(
                    source_event("open", source).add("info", Json::verbatim(to_json(info))).text());
                const std::lock_guard lock(files_mutex_);
                if (!info.live) files_.insert(source);
              },
          .on_error =
              [this](const std::string& source, const Error& error) {
                events_.post(source_event("error", source)
                                 .add("error", to_string(error.code()))
                                 .add("message", error.what())
                                 .text());
              },
          .on_end =
              [this](const std::string& source) {
                events_.post(source_event("end", source).text());
                const std::lock_guard lock(files_mutex_);
                files_.erase(source);
              },
          .on_clip =
              [this](const Clip& clip) {
                events_.post(source_event("clip", clip.source)
                                 .add("clip", Json::verbatim(to_json(clip)))
                                 .text());
              }};
}

void PolledPipeline::post(const FrameResult& frame) {
  const auto copy = std::make_shared<FrameResult>(frame);
  // Without its owner it still has a size.
  if (!keep_frames_) copy->picture.frame = Frame(frame.picture.frame.view());
  std::unique_lock lock(files_mutex_);
  const bool is_file = files_.contains(frame.source);
  lock.unlock();
  if (is_file) return results_.post_or_wait(copy);
  results_.post(copy);
}

fw_status PolledPipeline::poll(Moment deadline, std::int64_t* dropped,
                               const std::function<void(const Delivery&)>& deliver) {
  for (;;) {
    const Moment next_look = std::min(deadline, Moment::clock::now() + look_interval);
    if (results_.poll(next_look, dropped, deliver) == FW_OK) return FW_OK;
    if (pipeline_->wait(std::chrono::seconds(0))) {
      // Its last results may have come since the poll.
      return results_.poll({}, dropped, deliver) == FW_OK ? FW_OK : FW_END;
    }
    if (next_look == deadline) return FW_TIMEOUT;
  }
}

void PolledPipeline::without_waiting_for_polls(const std::function<void()>& call) {
  results_.allow_overflow(1);
  try {
    call();
  } catch (...) {
    results_.allow_overflow(-1);
    throw;
  }
  results_.allow_overflow(-1);
}

}  // namespace framewell::capi
