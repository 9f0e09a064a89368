#include "server/http/feed.hpp"

#include <utility>

namespace framewell::server {
namespace {

constexpr std::size_t most_waiting_bytes = 1 << 20;

}  // namespace

Event make_event(std::string_view name, std::string_view data) {
  return std::make_shared<const std::string>(fmt::format("event: {}\ndata: {}\n\n", name, data));
}

void Feed::send(const Event& event) {
  const std::lock_guard lock(mutex_);
  if (!wake_) return;
  if (waiting_bytes_ >= most_waiting_bytes) {
    ++dropped_;
    ++all_dropped_;
    return;
  }
  if (waiting_.empty()) wake_();
  waiting_.push_back(event);
  waiting_bytes_ += event->size();
}

std::size_t Feed::backlog() const {
  const std::lock_guard lock(mutex_);
  return waiting_bytes_ + taken_bytes_;
}

std::string Feed::take() {
  std::unique_lock lock(mutex_);
  const std::vector<Event> events = std::exchange(waiting_, {});
  const std::int64_t dropped = std::exchange(dropped_, 0);
  taken_bytes_ = std::exchange(waiting_bytes_, 0);
  lock.unlock();

  std::string text;
  for (const Event& event : events) text += *event;
  if (dropped > 0) text += *make_event("dropped", Json::object({{"events", dropped}}).text());
  return text;
}

void Feed::close() {
  {
    const std::lock_guard lock(mutex_);
    wake_ = nullptr;
    waiting_.clear();
  }
  if (const auto on_close = std::exchange(on_close_, nullptr)) on_close();
}

}  // namespace framewell::server
