#include "pipeline/replay/recorder.hpp"

#include <utility>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "pipeline/check_spec.hpp"
#include "pipeline/replay/rules.hpp"

namespace framewell::replay {
namespace {

/// With so many frames waiting, a source is faster than the press's gathering.
constexpr std::size_t hurry_from = 3;
constexpr std::chrono::seconds between_tries{5};
constexpr std::chrono::seconds between_warnings{60};

}  // namespace

Recorder::Recorder(Workshop& workshop, const SourceSpec& source, std::vector<ClipRule> rules,
                   std::shared_ptr<health::CameraRecord> record,
                   std::function<void(const Clip&)> on_clip)
    : workshop_(workshop),
      name_(pipeline::name_of(source)),
      options_(source.replay.value()),
      max_fps_(source.max_fps),
      rules_(std::move(rules)),
      on_clip_(std::move(on_clip)),
      record_(std::move(record)),
      reel_(options_),
      live_(source.location.empty()) {
  publish();
}

void Recorder::describe(bool live, double frame_rate) {
  const Lock lock(mutex_);
  live_ = live;
  reel_.is_file = !live;
  frame_rate_ = std::min(frame_rate, max_fps_.value_or(frame_rate));
  changed_.notify_all();
}

void Recorder::add(Frame frame, const FrameResult& result) {
  const Location location = frame.view().location;
  if (location.on_gpu() && location.gpu != gpu_.value_or(location.gpu)) {
    try {
      frame = Runtime::Impl::of(workshop_.runtime).site_for(location).transfer.to_host(frame);
    } catch (const Error& error) {
      const Lock lock(mutex_);
      return miss(1, error);
    }
  }

  Lock lock(mutex_);
  if (!gpu_) gpu_ = location.gpu;
  changed_.wait(lock, [&] {
    return !reel_.is_file || (reel_.has_place_for(frame) &&
                              reel_.count(Window::State::closed) < limits::open_clips / 2);
  });
  last_news_ = Clock::now();
  if (!reel_.arrive(frame, result.picture.time, result.picture.index)) {
    miss(1, {ErrorCode::queue_full,
             enlisted_ || !store_ ? "packing cannot keep up"
                                  : "the disk cannot keep up, and its clips fill the buffer"});
  }
  for (const ClipRule& rule : rules_) {
    if (fires(rule, result.stages)) ask(rule.clip, std::nullopt, true);
  }
  changed_.notify_all();
  if (store_) return call_press();
  if (last_news_ >= next_try_) {
    next_try_ = Deadline::max();
    // Pinning its memory takes longer than a camera can wait.
    send([this] { make_store(); });
  } else if (next_try_ != Deadline::max()) {
    give_up(lock, trouble_.value());
  }
}

void Recorder::make_store() {
  try {
    auto store = std::make_unique<const Store>(Runtime::Impl::of(workshop_.runtime), gpu_.value(),
                                               name_, options_);
    Press& press = workshop_.presses.on(workshop_.runtime, store->device());
    const Lock lock(mutex_);
    store_ = std::move(store);
    press_ = &press;
    call_press();
  } catch (...) {
    Lock lock(mutex_);
    next_try_ = Clock::now() + between_tries;
    give_up(lock, current_error());
  }
}

void Recorder::call_press() {
  if (!store_ || reel_.waiting().empty()) return;
  if (!std::exchange(enlisted_, true)) press_->enlist(shared_from_this());
  if (ending_ || reel_.waiting().size() >= hurry_from) press_->hurry();
}

std::optional<PackItem> Recorder::give_item() {
  Lock lock(mutex_);
  try {
    const std::int64_t room = packed_bound(reel_.waiting().front().frame.view());
    if (room > options_.budget_bytes) {
      fail(ErrorCode::out_of_memory,
           "a frame needs {} bytes, and the replay budget is {}; raise it", room,
           options_.budget_bytes);
    }
    const std::int64_t forgotten = reel_.ring().last_forgotten();
    task_ = reel_.begin(room);
    // Without one, the writer that frees some room calls the press.
    enlisted_ = task_.has_value();
    if (!task_) return std::nullopt;
    if (reel_.ring().last_forgotten() != forgotten) warn_if_short(task_->shot);
    return PackItem{.frame = task_->shot.frame,
                    .previous = task_->record.key ? Frame() : task_->previous,
                    .time = task_->shot.time,
                    .index = task_->shot.index,
                    .output = store_->room(task_->record.offset, room)};
  } catch (...) {
    enlisted_ = false;
    give_up(lock, current_error());
    return std::nullopt;
  }
}

void Recorder::take_outcome(const PackOutcome& outcome, double gpu_ms) {
  Reel::Task task;
  Lock lock(mutex_);
  task = std::exchange(task_, std::nullopt).value();
  enlisted_ = false;
  if (outcome.error) return give_up(lock, *outcome.error);
  reel_.packed(task, outcome.bytes);
  ++health_.packed;
  health_.raw_bytes += dense_bytes(task.shot.frame.view());
  health_.packed_bytes += outcome.bytes;
  health_.gpu_ms += gpu_ms;
  publish();
  call_press();
  changed_.notify_all();
}

void Recorder::give_up(Lock& lock, const Error& cause) {
  const std::deque<Reel::Shot> missed = reel_.give_up();
  miss(std::ssize(missed), cause);
  changed_.notify_all();
  lock.unlock();
}

void Recorder::miss(std::int64_t frames, const Error& cause) {
  trouble_ = cause;
  health_.missed += frames;
  health_.last_error = cause.what();
  publish();
  if (Clock::now() < next_warning_) return;
  next_warning_ = Clock::now() + between_warnings;
  warn(fmt::format("the replay buffer misses frames: {}", cause.what()));
}

void Recorder::warn_if_short(const Stamp& shot) {
  const std::deque<Record>& held = reel_.ring().records();
  const double seconds = held.empty() ? 0 : shot.at - held.front().at;
  const double length = in_seconds(options_.length);
  if (seconds + time_slack >= length || std::exchange(warned_short_, true)) return;
  warn(fmt::format("the replay budget holds {:.1f} s of the {} s asked for; raise it", seconds,
                   length));
}

void Recorder::warn(const std::string& text) {
  send([this, text] { Runtime::Impl::of(workshop_.runtime).log.warning("{}: {}", name_, text); });
}

void Recorder::publish() {
  const std::deque<Record>& held = reel_.ring().records();
  health_.held_frames = std::ssize(held);
  health_.held_seconds = held.empty() ? 0 : held.back().at - held.front().at;
  health_.held_bytes = reel_.ring().bytes();
  record_->show_replay(health_);
}

void Recorder::send(std::function<void()> errand) {
  workshop_.couriers.send([self = shared_from_this(), work = std::move(errand)] {
    work();
    const Lock lock(self->mutex_);
    --self->errands_;
    self->changed_.notify_all();
  });
  ++errands_;
}

void Recorder::finish() {
  Reel emptied(options_);
  std::unique_ptr<const Store> freed;
  Lock lock(mutex_);
  ending_ = true;
  reel_.close_all();
  call_press();
  changed_.notify_all();
  changed_.wait(lock, [&] { return reel_.waiting().empty() && errands_ == 0; });
  std::swap(reel_, emptied);
  // A GPU that never answered may still write there.
  if (!trouble_ || trouble_->code() != ErrorCode::deadline_exceeded) std::swap(store_, freed);
  publish();
  record_.reset();
}

}  // namespace framewell::replay
