#include <utility>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "pipeline/replay/recorder.hpp"

namespace framewell::replay {

std::optional<std::int64_t> Recorder::save(const ClipOptions& options, std::optional<double> time) {
  const Lock lock(mutex_);
  if (ending_) return std::nullopt;
  last_news_ = Clock::now();
  return ask(options, time, false);
}

std::int64_t Recorder::ask(const ClipOptions& options, std::optional<double> time, bool by_rule) {
  Window& window = reel_.ask(options, time, by_rule);
  changed_.notify_all();
  if (window.id != 0) return window.id;
  Clip clip{.source = name_, .name = options.name, .id = window.id = ++workshop_.last_id};
  if (reel_.count(Window::State::open) + reel_.count(Window::State::closed) <= limits::open_clips) {
    send([this, &window, clip] { write(window, clip); });
    return clip.id;
  }
  by_rule ? reel_.lose(window) : reel_.remove(window);
  clip.error = Error(ErrorCode::limit_exceeded,
                     fmt::format("{} of its clips are still being written, which is the limit",
                                 limits::open_clips));
  tell(clip);
  return clip.id;
}

void Recorder::write(Window& window, const Clip& clip) {
  Store::Copy copy;
  Lock lock(mutex_);
  std::optional<Record> record = wait_for_record(lock, window);
  ClipFiles files(workshop_.runtime, clip, window.options, frame_rate_, [&](const Clip& part) {
    const Lock telling(mutex_);
    // First, so that whoever hears of it and asks again gets a new clip.
    if (!part.continues) part.error ? reel_.lose(window) : reel_.remove(window);
    call_press();
    tell(part);
  });
  std::optional<Error> cause;
  try {
    for (; record; record = wait_for_record(lock, window)) {
      files.miss(std::exchange(window.missed, 0));
      lock.unlock();
      // A copy, so that a disk which hangs holds no part of the ring.
      const std::span<const std::byte> bytes = store_->fetch(*record, copy);
      lock.lock();
      reel_.advance(window);
      call_press();
      lock.unlock();
      if (!files.write(*record, bytes)) return;
      lock.lock();
    }
  } catch (...) {
    cause = current_error();
    if (!lock) lock.lock();
  }
  window.state = Window::State::closed;
  files.miss(window.next ? std::max<std::int64_t>(window.last + 1 - *window.next, 0) : 0);
  if (!cause && files.empty()) cause = why_empty(window);
  lock.unlock();
  files.finish(cause);
}

std::optional<Record> Recorder::wait_for_record(Lock& lock, Window& window) {
  for (;;) {
    if (const Record* record = reel_.read(window)) return *record;
    if (reel_.is_over(window)) return std::nullopt;
    const auto silent = last_news_ + std::chrono::duration_cast<Clock::duration>(
                                         std::chrono::duration<double>(reel_.patience(window)));
    if (!live_ || window.state != Window::State::open) {
      changed_.wait(lock);
    } else if (Clock::now() < silent) {
      changed_.wait_until(lock, silent);
    } else {
      window.state = Window::State::closed;
    }
  }
}

Error Recorder::why_empty(const Window& window) const {
  const bool asked_too_late = health_.packed > 0 && window.last < 0;
  if (trouble_ && !asked_too_late) return *trouble_;
  return {ErrorCode::invalid_argument, health_.packed == 0
                                           ? "the source has given no frame"
                                           : "the replay buffer no longer holds that time"};
}

void Recorder::tell(const Clip& clip) {
  ++(clip.path.empty() ? health_.clips_lost : health_.clips_saved);
  if (clip.error) health_.last_error = clip.error->what();
  publish();
  untold_.push_back(clip);
  if (untold_.size() == 1) send([this] { deliver(); });
}

void Recorder::deliver() {
  Lock lock(mutex_);
  for (; !untold_.empty(); untold_.pop_front()) {
    const Clip& clip = untold_.front();
    lock.unlock();
    if (clip.error) {
      Runtime::Impl::of(workshop_.runtime)
          .log.error("{}: clip {} {}: {}", name_, clip.id,
                     clip.path.empty() ? "is lost" : "ends early", clip.error->what());
    }
    on_clip_(clip);
    lock.lock();
  }
}

}  // namespace framewell::replay
