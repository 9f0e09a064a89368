#include "pipeline/flow.hpp"

#include <algorithm>

namespace framewell::pipeline {
namespace {

/// Files share what fills the rooms, and a batch more for the frames that are being delivered.
constexpr int batches_for_files = schedule::Room::batches + 1;
/// Some 250 frames of 1080p, or 750 MB of them as NV12.
constexpr std::int64_t pixels_for_files = std::int64_t{1} << 29;
/// So that decoding overlaps inference, however many files there are.
constexpr int least_window = 2;

// A camera sends nothing while its callback is this far behind. A batch's results come together, so
// their number alone says little.
constexpr std::chrono::milliseconds longest_undelivered{30};
constexpr std::size_t few_undelivered = 2;
constexpr std::size_t most_undelivered = 256;
constexpr double most_callback_ms = 100;

bool callback_lags(const Channel& channel, Clock::time_point now) {
  const std::size_t undelivered = channel.finished.size();
  return (channel.admitted - 1) * channel.callback_ms > most_callback_ms ||
         undelivered >= most_undelivered ||
         (undelivered > few_undelivered &&
          now - channel.finished.front()->finished > longest_undelivered);
}

bool is_idle(const Channel& channel) { return channel.waiting.empty() && channel.admitted == 0; }

bool is_over(const Channel& channel) {
  return channel.closed && !channel.reading && is_idle(channel);
}

}  // namespace

/// Holds the lock, and what has to be done once it is released.
class Flow::Turn {
 public:
  explicit Turn(Flow& flow) : flow_(flow), lock_(flow.mutex_) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    lock_.unlock();
    if (admitted) flow_.hooks_.admitted();
    dropped.clear();
    for (Channel* channel : deliverable) flow_.hooks_.deliverable(*channel);
  }

  const Clock::time_point& now() const { return now_; }

  bool admitted = false;
  std::vector<Channel*> deliverable;
  std::vector<JobPtr> dropped;

 private:
  Flow& flow_;
  std::unique_lock<std::mutex> lock_;
  Clock::time_point now_ = Clock::now();
};

Flow::Flow(const Plan& plan, std::vector<DeviceInfo> devices, Hooks hooks)
    : plan_(plan), devices_(std::move(devices)), hooks_(std::move(hooks)) {}

void Flow::open(Channel& channel, bool live) {
  const std::lock_guard lock(mutex_);
  channel.live = live;
  channel.is_file = !live;
  channel.insists = !live && !channel.closed;
  files_ += live ? 0 : 1;
}

bool Flow::offer(Channel& channel, JobPtr job) {
  Turn turn(*this);
  if (channel.closed) return false;
  channel.record->receive(1);
  const int gpu = job->uploaded.view().location.gpu;
  if (channel.gpu != gpu) join_lane(channel, gpu);
  job->channel = &channel;
  channel.waiting.push(std::move(job), turn.now());
  shed(channel, turn);
  // All of a file's frames will be answered, so it need not decode any more.
  if (!channel.live && --channel.frames_left == 0) channel.closed = true;
  review(channel, turn);
  admit(turn);
  return true;
}

void Flow::join_lane(Channel& channel, int gpu) {
  channel.gpu = gpu;
  channel.rooms.clear();
  for (const auto& [index, regions] : channel.cascade.needs()) {
    const PlannedModel& model = plan_.models[index];
    const int where = model.on_gpu ? gpu : Location::host;
    const auto [room, is_new] = rooms_.try_emplace({index, regions, where});
    if (is_new) {
      // A GPU may have been named twice.
      const int copies = std::max<int>(1, std::ranges::count(devices_, where, &DeviceInfo::gpu));
      room->second = shares_.add_room({model.max_batch * copies, regions});
    }
    channel.rooms.push_back(room->second);
  }
  shares_.join(channel, channel.rooms);
}

void Flow::shed(Channel& channel, Turn& turn) {
  if (!channel.live) return;
  const std::int64_t before = std::ssize(turn.dropped);
  channel.waiting.shed(turn.now(), turn.dropped);
  const std::int64_t count = std::ssize(turn.dropped) - before;
  if (count > 0) channel.record->drop(DropReason::superseded, count);
}

void Flow::review(Channel& channel, Turn& turn) {
  const bool held = channel.live && callback_lags(channel, turn.now());
  shares_.want(channel, held ? 0 : channel.waiting.size(), channel.waiting.newest());
  if (channel.has_courier || (channel.finished.empty() && !is_over(channel))) return;
  channel.has_courier = true;
  turn.deliverable.push_back(&channel);
}

void Flow::admit(Turn& turn) {
  while (schedule::Claim* claim = shares_.next(turn.now())) {
    auto& channel = static_cast<Channel&>(*claim);
    shed(channel, turn);
    turn.admitted = turn.admitted || admitted_.empty();
    Job& job = *admitted_.emplace_back(channel.waiting.pop());
    job.rooms = channel.rooms;
    job.admitted = turn.now();
    ++channel.admitted;
    if (channel.live && --channel.frames_left == 0) shut(channel, true, turn);
    review(channel, turn);
  }
}

void Flow::shut(Channel& channel, bool discard, Turn& turn) {
  channel.closed = true;
  if (discard && !channel.waiting.empty()) {
    channel.record->drop(DropReason::stopped, std::ssize(channel.waiting));
    while (!channel.waiting.empty()) turn.dropped.push_back(channel.waiting.pop());
  }
  channel.delivered.notify_one();
}

void Flow::close(Channel& channel, bool discard) {
  Turn turn(*this);
  channel.insists = false;
  shut(channel, discard, turn);
  review(channel, turn);
}

void Flow::end_reading(Channel& channel) {
  Turn turn(*this);
  channel.reading = false;
  channel.closed = true;
  files_ -= channel.is_file ? 1 : 0;
  review(channel, turn);
}

void Flow::wait_for_window(Channel& channel, std::int64_t pixels) {
  std::int64_t batch = 1;
  for (const Cascade::Need& need : channel.cascade.needs()) {
    batch = std::max<std::int64_t>(batch, plan_.models[need.model].max_batch);
  }
  const std::int64_t shared =
      std::min(batches_for_files * batch * std::ssize(devices_), pixels_for_files / pixels);
  std::unique_lock lock(mutex_);
  channel.delivered.wait(lock, [&] {
    const std::int64_t window =
        std::max<std::int64_t>((shared + files_ - 1) / files_, least_window);
    return channel.closed || std::ssize(channel.waiting) + channel.admitted < window;
  });
}

void Flow::wait_until_delivered(Channel& channel) {
  std::unique_lock lock(mutex_);
  channel.delivered.wait(lock, [&] { return is_idle(channel); });
}

std::vector<JobPtr> Flow::exchange(Progress& progress) {
  Turn turn(*this);
  for (const auto& [room, batch, ms] : progress.costs) shares_.room(room).measure(batch, ms);
  for (const auto& [room, requests] : progress.vacancies) {
    shares_.room(room).count_requests(requests);
    shares_.release(room);
  }
  for (JobPtr& job : progress.finished) {
    Channel& channel = *job->channel;
    job->finished = turn.now();
    channel.finished.push_back(std::move(job));
    review(channel, turn);
  }
  progress.costs.clear();
  progress.vacancies.clear();
  progress.finished.clear();
  admit(turn);
  turn.admitted = false;
  return std::exchange(admitted_, {});
}

Flow::Delivery Flow::take(Channel& channel, std::optional<double> callback_ms) {
  Turn turn(*this);
  if (callback_ms) {
    --channel.admitted;
    channel.callback_ms += (*callback_ms - channel.callback_ms) / 4;
    channel.delivered.notify_one();
  }
  Delivery delivery;
  if (!channel.finished.empty()) {
    delivery.job = std::move(channel.finished.front());
    channel.finished.pop_front();
  } else if (is_over(channel)) {
    // It keeps its courier, so that it is never given another.
    shares_.leave(channel);
    delivery.last = true;
  } else {
    channel.has_courier = false;
  }
  review(channel, turn);
  admit(turn);
  return delivery;
}

}  // namespace framewell::pipeline
