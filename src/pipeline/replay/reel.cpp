#include "pipeline/replay/reel.hpp"

#include <algorithm>
#include <utility>

#include "codec/file/common.hpp"
#include "core/pixel_layout.hpp"

namespace framewell::replay {
namespace {

using State = Window::State;

// What may wait to be packed, for each source.
constexpr std::int64_t waiting_bytes = 64 << 20;
constexpr std::int64_t least_waiting = 4;
constexpr std::int64_t most_waiting = 256;

/// What a frame is taken to last where time stands still or goes back, as a folder's images do.
constexpr double nominal_step = 1.0 / 25;
constexpr double longest_step = 1e6;

/// So that something which flickers in and out of view makes one clip.
constexpr double least_open_seconds = 1;
constexpr double least_lost_seconds = 5;
constexpr double least_silence_seconds = 2;
constexpr double most_silence_seconds = 60;

}  // namespace

bool Reel::has_place_for(const Frame& frame) const {
  return std::ssize(waiting_) <
         std::clamp(waiting_bytes / dense_bytes(frame.view()), least_waiting, most_waiting);
}

bool Reel::arrive(const Frame& frame, double time, std::int64_t index) {
  // By the frame before, which has now had its chance to ask again.
  const auto is_past = [&](const Window& window) {
    return latest_.at > window.open_until + time_slack;
  };
  windows_.remove_if(
      [&](const Window& each) { return each.state == State::lost && is_past(each); });
  if (latest_.number >= 0) {
    step_ = time > latest_.time ? std::min(time - latest_.time, longest_step) : nominal_step;
  }
  const Stamp stamp{latest_.number + 1, latest_.at + step_, time};
  for (Window& window : windows_) {
    if (window.state != State::open) continue;
    if (is_past(window)) window.state = State::closed;
    if (stamp.at <= window.end + time_slack) window.last = stamp.number;
  }
  latest_ = stamp;
  if (!has_place_for(frame)) return false;
  waiting_.push_back({stamp, frame, index});
  return true;
}

std::optional<Reel::Task> Reel::begin(std::int64_t room) {
  const Shot& shot = waiting_.front();
  const std::optional<Record> record = ring_.place(
      shot, room, codec::same_layout(shot.frame.view(), previous_.view()), first_indispensable());
  if (!record) return std::nullopt;
  return Task{shot, previous_, *record};
}

void Reel::packed(Task& task, std::int64_t bytes) {
  task.record.bytes = bytes;
  ring_.push(task.record);
  waiting_.pop_front();
  if (options_.key_interval > 1) previous_ = task.shot.frame;
  for (Window& window : windows_) find_start(window);
  ring_.forget_old(first_unwritten());
}

std::deque<Reel::Shot> Reel::give_up() { return std::exchange(waiting_, {}); }

std::int64_t Reel::first_unwritten() const {
  std::int64_t first = INT64_MAX;
  for (const Window& window : windows_) {
    if (window.state != State::lost && window.next) first = std::min(first, *window.next);
  }
  return first;
}

std::int64_t Reel::first_indispensable() const {
  std::int64_t first = INT64_MAX;
  for (const Window& window : windows_) {
    if (window.state == State::lost || next_record(window) == nullptr) continue;
    // Where the disk lags, a camera gives up a clip's oldest frames, but never its moment.
    const bool whole = is_file || window.reading;
    first = std::min(first, whole ? *window.next : std::max(*window.next, window.moment));
  }
  return first;
}

const Stamp* Reel::newest_up_to(double Stamp::*member, double value) const {
  const auto fits = [&](const Stamp& stamp) { return stamp.*member <= value + time_slack; };
  if (fits(latest_)) return &latest_;
  const auto shot = std::find_if(waiting_.rbegin(), waiting_.rend(), fits);
  if (shot != waiting_.rend()) return &*shot;
  const auto record = std::find_if(ring_.records().rbegin(), ring_.records().rend(), fits);
  return record == ring_.records().rend() ? nullptr : &*record;
}

Stamp Reel::moment_of(std::optional<double> time) const {
  if (!time || latest_.number < 0) return latest_;
  if (const Stamp* found = newest_up_to(&Stamp::time, *time)) return *found;
  return {.at = latest_.at - (latest_.time - *time)};
}

double Reel::time_until(std::optional<double> time) const {
  const double ahead = time.value_or(latest_.time) - latest_.time;
  // Any further, and it is of another clock, or from before the source's went back.
  return ahead > 0 && ahead <= in_seconds(options_.length) ? ahead : 0;
}

Window& Reel::ask(const ClipOptions& options, std::optional<double> time, bool by_rule) {
  const Stamp moment = moment_of(time);
  const double start = moment.at - in_seconds(options.before.value_or(options_.length));
  const auto joins = [&](const Window& window) {
    if (window.options.name != options.name || window.options.folder != options.folder)
      return false;
    if (window.state == State::lost) return by_rule;
    return window.state == State::open && start >= window.start &&
           ring_.last_forgotten() <= window.last;
  };
  auto window = std::ranges::find_if(windows_, joins);
  if (window == windows_.end()) {
    window = windows_.insert(
        window, {.options = options, .start = start, .end = moment.at, .moment = moment.number});
  }
  if (window->state == State::lost) return *window;
  window->end = std::max(window->end, moment.at + time_until(time) + in_seconds(options.after));
  window->open_until = std::max({window->open_until, window->end, moment.at + least_open_seconds});
  if (const Stamp* last = newest_up_to(&Stamp::at, window->end)) window->last = last->number;
  find_start(*window);
  return *window;
}

void Reel::find_start(Window& window) const {
  if (window.next) return;
  if (const Record* key = ring_.key_for(window.start)) window.next = key->number;
}

const Record* Reel::next_record(const Window& window) const {
  const Record* record = window.next ? ring_.from(*window.next) : nullptr;
  return record != nullptr && record->number <= window.last ? record : nullptr;
}

const Record* Reel::read(Window& window) {
  const Record* record = next_record(window);
  if (record == nullptr) return nullptr;
  window.missed += record->number - *window.next;
  window.next = record->number;
  window.reading = true;
  return record;
}

void Reel::advance(Window& window) {
  window.next = window.next.value() + 1;
  window.reading = false;
}

bool Reel::is_over(const Window& window) const {
  return window.state != State::open && (waiting_.empty() || waiting_.front().number > window.last);
}

double Reel::patience(const Window& window) const {
  return std::max(window.open_until - latest_.at, 0.0) +
         std::clamp(2 * step_, least_silence_seconds, most_silence_seconds);
}

void Reel::remove(const Window& window) {
  windows_.remove_if([&](const Window& each) { return &each == &window; });
}

void Reel::lose(Window& window) {
  window.state = State::lost;
  window.open_until = std::max(window.end, latest_.at + least_lost_seconds);
}

void Reel::close_all() {
  for (Window& window : windows_) {
    if (window.state == State::open) window.state = State::closed;
  }
}

int Reel::count(State state) const {
  return static_cast<int>(std::ranges::count(windows_, state, &Window::state));
}

}  // namespace framewell::replay
