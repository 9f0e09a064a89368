#include "pipeline/reader.hpp"

#include "core/fail.hpp"
#include "core/os.hpp"
#include "pipeline/replay/recorder.hpp"

namespace framewell::pipeline {
namespace {

/// For caps and tracks, since the images of a folder have no times.
constexpr double images_per_second = 25;

class Reader {
 public:
  Reader(const Runtime& runtime, Flow& flow, Channel& channel, const PipelineCallbacks& callbacks)
      : runtime_(runtime), flow_(flow), channel_(channel), callbacks_(callbacks) {}

  void run() {
    SourceOptions options = channel_.spec.options;
    options.cancelled = [this] { return is_cancelled(); };
    attempt([&] { source_ = runtime_.open(channel_.spec.location, options); });
    if (!source_) return;
    flow_.open(channel_, source_->info().live);
    describe();
    if (callbacks_.on_open) {
      const std::lock_guard lock(channel_.calling);
      callbacks_.on_open(channel_.name, source_->info());
    }

    bool more = true;
    while (more && !is_cancelled()) attempt([&] { more = read_one(); });
    count_skipped(source_->info().skipped_at_end);
  }

 private:
  bool is_cancelled() const {
    const auto& by_user = channel_.spec.options.cancelled;
    return channel_.closed || (by_user && by_user());
  }

  template <typename Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::cancelled && is_cancelled()) return;
      channel_.record->fail(error);
      if (error.code() == ErrorCode::device_lost) throw;
      if (source_ && source_->info().reconnecting) set_state(CameraState::reconnecting);
      // Its callbacks come one at a time, and in order.
      flow_.wait_until_delivered(channel_);
      const std::lock_guard lock(channel_.calling);
      if (callbacks_.on_error) callbacks_.on_error(channel_.name, error);
    }
  }

  bool read_one() {
    std::optional<SourceFrame> picture = source_->read();
    if (!picture) return false;
    const SourceInfo& info = source_->info();
    if (info.gpu != gpu_ || info.frame_rate != frame_rate_) describe();
    set_state(CameraState::streaming);
    count_skipped(picture->skipped);
    if (picture->decoded == Clock::time_point{}) picture->decoded = Clock::now();

    const std::int64_t pixels = std::int64_t{picture->frame.width()} * picture->frame.height();
    const double time = info.still ? picture->index / images_per_second : picture->time;
    try {
      bring(flow_, channel_, std::move(*picture), time);
    } catch (const Error& error) {
      channel_.record->receive(1);
      fail(error.code(), "{}: {}", info.name, error.what());
    }
    if (channel_.is_file) flow_.wait_for_window(channel_, pixels);
    return true;
  }

  void describe() {
    const SourceInfo& info = source_->info();
    gpu_ = info.gpu;
    frame_rate_ = info.frame_rate;
    channel_.record->describe(gpu_, info.live, frame_rate_);
    if (channel_.recorder) channel_.recorder->describe(info.live, frame_rate_);
    for (const Site& site : Runtime::Impl::of(runtime_).sites) {
      if (site.device->gpu() == gpu_) os::pin_thread(site.device->surroundings().cpus);
    }
  }

  void set_state(CameraState state) {
    // One that has never sent a frame is still connecting.
    if (state_ == CameraState::connecting && state == CameraState::reconnecting) return;
    if (std::exchange(state_, state) != state) channel_.record->set_state(state);
  }

  void count_skipped(std::int64_t frames) {
    if (frames == 0) return;
    channel_.record->receive(frames);
    channel_.record->drop(DropReason::undecoded, frames);
  }

  const Runtime& runtime_;
  Flow& flow_;
  Channel& channel_;
  const PipelineCallbacks& callbacks_;
  std::unique_ptr<Source> source_;
  CameraState state_ = CameraState::connecting;
  int gpu_ = Location::host;
  double frame_rate_ = 0;
};

}  // namespace

void read_source(const Runtime& runtime, Flow& flow, Channel& channel,
                 const PipelineCallbacks& callbacks) {
  Reader(runtime, flow, channel, callbacks).run();
}

bool bring(Flow& flow, Channel& channel, SourceFrame picture, double time) {
  if (JobPtr job = channel.entrance->pass(std::move(picture), time)) {
    return flow.offer(channel, std::move(job));
  }
  channel.record->receive(1);
  channel.record->drop(DropReason::rate_cap, 1);
  return true;
}

}  // namespace framewell::pipeline
