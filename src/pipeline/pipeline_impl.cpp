#include "pipeline/pipeline_impl.hpp"

#include <algorithm>
#include <cmath>
#include <system_error>

#include "core/os.hpp"
#include "engine/intake.hpp"
#include "pipeline/check_spec.hpp"
#include "pipeline/reader.hpp"
#include "pipeline/replay/rules.hpp"
#include "pipeline/unread_options.hpp"

namespace framewell {
namespace {

using pipeline::Channel;

/// The pipeline whose callbacks this thread runs.
thread_local const void* served_pipeline = nullptr;

/// Nothing where its GPUs lie by different CPUs.
std::vector<int> common_cpus(const Runtime::Impl& runtime) {
  const std::vector<int>& first = runtime.sites.front().device->surroundings().cpus;
  const bool same = std::ranges::all_of(
      runtime.sites, [&](const Site& site) { return site.device->surroundings().cpus == first; });
  return same ? first : std::vector<int>{};
}

void check_frame_time(std::optional<double> time) {
  if (!time || std::isfinite(*time)) return;
  fail(ErrorCode::invalid_argument, "a frame's time must be finite, but is {}", *time);
}

void count_error(health::CameraRecord& record, const Error& error) {
  if (error.code() == ErrorCode::deadline_exceeded) return record.drop(DropReason::deadline, 1);
  if (error.code() == ErrorCode::queue_full) return record.drop(DropReason::queue_full, 1);
  record.fail(error);
}

}  // namespace

Pipeline::Impl::Impl(const Runtime& runtime, const PipelineSpec& spec, PipelineCallbacks callbacks)
    : callbacks_(std::move(callbacks)),
      runtime_(runtime),
      plan_(runtime, spec),
      host_(Runtime::Impl::of(runtime).hardware.host, "pipeline"),
      flow_(plan_, runtime.devices(),
            {.admitted = [this] { conductor_.wake(); },
             .deliverable =
                 [this](Channel& channel) {
                   couriers_.send([this, &channel] { deliver(channel); });
                 }}),
      conductor_(plan_, flow_, common_cpus(Runtime::Impl::of(runtime)),
                 [this](const Error& error) { abandon(std::make_exception_ptr(error)); }) {
  for (const Site& site : Runtime::Impl::of(runtime).sites) {
    loss_watches_.emplace_back(*site.admission, conductor_);
  }
  pipeline::warn_of_unread_options(plan_, Runtime::Impl::of(runtime).log);
}

Pipeline::Impl::~Impl() {
  stop();
  // It and the couriers wake each other, so both end before either is destroyed.
  conductor_.stop();
}

bool Pipeline::Impl::is_own_thread() const { return served_pipeline == this; }

void Pipeline::Impl::add_source(const SourceSpec& source) {
  pipeline::check_source(source);
  pipeline::check_taken(plan_.stages, source);
  std::vector<ClipRule> rules = pipeline::rules_for(plan_.clips, source);
  Runtime::Impl& runtime = Runtime::Impl::of(runtime_);
  const auto channel = std::make_shared<Channel>(plan_, source, pipeline::name_of(source));
  const bool uploads = std::ranges::any_of(
      channel->cascade.needs(), [&](const auto& need) { return plan_.models[need.model].on_gpu; });
  channel->entrance.emplace(runtime, host_, uploads, source.max_fps);
  channel->reading = !source.location.empty();

  roster_.add(channel, [&] {
    channel->record = runtime.board.camera(channel->name);
    if (source.replay) {
      channel->recorder = std::make_shared<replay::Recorder>(
          workshop_, source, std::move(rules), channel->record,
          [this, own = channel.get()](const Clip& clip) { report(*own, clip); });
    }
    if (source.location.empty()) return flow_.open(*channel, true);
    try {
      channel->reader = std::thread([this, own = channel.get()] { read(*own); });
    } catch (const std::system_error& error) {
      fail(ErrorCode::out_of_memory, "cannot start a thread for {}: {}", channel->name,
           error.what());
    }
  });
}

void Pipeline::Impl::remove_source(const std::string& name) {
  const pipeline::ChannelPtr channel = roster_.remove(name);
  if (!channel) return;
  flow_.close(*channel);
  if (!is_own_thread()) roster_.wait_for(*channel);
}

bool Pipeline::Impl::feed(const std::string& source, const Frame& frame,
                          std::optional<double> time) {
  const auto now = Clock::now();
  roster_.throw_failure();
  check_not_empty(frame);
  check_frame_time(time);
  const pipeline::ChannelPtr channel = roster_.find(source);
  if (!channel) return false;
  if (!channel->spec.location.empty()) {
    fail(ErrorCode::invalid_argument, "'{}' reads its own frames; feed a source with no location",
         source);
  }

  const std::lock_guard lock(channel->feeding);
  if (channel->closed) return false;
  if (channel->fed == 0) channel->first_fed = now;
  const double seconds = time.value_or(milliseconds(now - channel->first_fed) / 1000);
  try {
    const SourceFrame picture{
        .frame = frame, .index = channel->fed, .time = seconds, .decoded = now};
    if (!bring(flow_, *channel, picture, seconds)) return false;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_lost) abandon(std::current_exception());
    throw;
  }
  if (const int gpu = frame.view().location.gpu; channel->fed_gpu != gpu) {
    channel->fed_gpu = gpu;
    channel->record->describe(gpu, true, 0);
    channel->record->set_state(CameraState::streaming);
  }
  ++channel->fed;
  return true;
}

std::optional<std::int64_t> Pipeline::Impl::save_clip(const std::string& source,
                                                      const ClipOptions& options,
                                                      std::optional<double> time) {
  replay::check_options(options);
  check_frame_time(time);
  const pipeline::ChannelPtr channel = roster_.find(source);
  if (!channel) return std::nullopt;
  if (!channel->recorder) {
    fail(ErrorCode::invalid_argument, "'{}' has no replay buffer; give its SourceSpec `replay`",
         source);
  }
  return channel->recorder->save(options, time);
}

Engine Pipeline::Impl::engine(const std::string& model) const {
  return plan_.models[plan_.model_index(model)].engine;
}

bool Pipeline::Impl::wait(std::optional<std::chrono::nanoseconds> longest) {
  if (is_own_thread()) fail(ErrorCode::invalid_argument, "a callback cannot wait for its pipeline");
  return roster_.wait(longest);
}

void Pipeline::Impl::stop() {
  for (const auto& channel : roster_.stop()) flow_.close(*channel);
  if (!is_own_thread()) roster_.wait_for_all();
}

void Pipeline::Impl::abandon(const std::exception_ptr& cause) {
  if (roster_.has_failed()) return;
  for (const auto& channel : roster_.stop(cause)) flow_.close(*channel, true);
}

void Pipeline::Impl::read(Channel& channel) {
  os::name_thread("fw-source");
  served_pipeline = this;
  try {
    read_source(runtime_, flow_, channel, callbacks_);
  } catch (...) {
    abandon(std::current_exception());
  }
  flow_.end_reading(channel);
}

void Pipeline::Impl::deliver(Channel& channel) {
  served_pipeline = this;
  std::optional<double> callback_ms;
  for (;;) {
    const pipeline::Flow::Delivery delivery = flow_.take(channel, callback_ms);
    if (delivery.last) return end(channel);
    if (!delivery.job) return;
    const auto started = Clock::now();
    delivery.job->result.total_ms = milliseconds(started - delivery.job->result.picture.decoded);
    report(channel, *delivery.job);
    callback_ms = milliseconds(Clock::now() - started);
  }
}

void Pipeline::Impl::report(Channel& channel, pipeline::Job& job) {
  const bool abandoned = roster_.has_failed();
  job.timing.total_ms = job.result.total_ms;
  if (job.error) {
    count_error(*channel.record, *job.error);
  } else if (abandoned) {
    channel.record->drop(DropReason::stopped, 1);
  } else {
    channel.record->answer(job.timing);
  }
  if (abandoned) return;
  try {
    if (channel.recorder) channel.recorder->add(job.uploaded, job.result);
    if (!callbacks_.on_result) return;
    job.result.source = channel.name;
    const std::lock_guard lock(channel.calling);
    callbacks_.on_result(job.result);
  } catch (...) {
    abandon(std::current_exception());
  }
}

void Pipeline::Impl::report(Channel& channel, const Clip& clip) {
  served_pipeline = this;
  try {
    const std::lock_guard lock(channel.calling);
    if (callbacks_.on_clip) callbacks_.on_clip(clip);
  } catch (...) {
    abandon(std::current_exception());
  }
}

void Pipeline::Impl::end(Channel& channel) {
  if (channel.recorder) {
    // Or the wait for a slow disk would count as a gap in its frames.
    channel.record->set_state(CameraState::ended);
    channel.recorder->finish();
  }
  const pipeline::ChannelPtr kept = roster_.begin_end(channel);
  if (channel.reader.joinable()) channel.reader.join();
  {
    // A feed that was under way has then returned, and later ones find it closed.
    const std::lock_guard lock(channel.feeding);
    channel.entrance.reset();
  }
  channel.record->set_state(CameraState::ended);
  try {
    if (callbacks_.on_end) callbacks_.on_end(channel.name);
  } catch (...) {
    abandon(std::current_exception());
  }
  roster_.end(channel, std::move(channel.record));
}

}  // namespace framewell
