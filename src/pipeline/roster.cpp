#include "pipeline/roster.hpp"

#include <algorithm>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/nearest.hpp"

namespace framewell::pipeline {

void Roster::add(const ChannelPtr& channel, const std::function<void()>& start) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  if (stopped_) fail(ErrorCode::cancelled, "the pipeline has stopped, and takes no more sources");
  const auto same = running_.find(channel->name);
  if (same != running_.end() && !same->second->ending) {
    fail(ErrorCode::invalid_argument, "there is a source '{}' already; give this one another name",
         channel->name);
  }
  if (same == running_.end() && std::ssize(running_) >= limits::sources) {
    fail(ErrorCode::limit_exceeded, "the pipeline has {} sources, which is the limit",
         limits::sources);
  }
  forget(channel->name);
  start();
  running_[channel->name] = channel;
  ++alive_;
}

void Roster::forget(const std::string& name) {
  std::erase_if(ended_, [&](const Ended& ended) { return ended.first == name; });
}

ChannelPtr Roster::find_locked(const std::string& name) const {
  if (const auto found = running_.find(name); found != running_.end()) return found->second;
  if (std::ranges::find(ended_, name, &Ended::first) != ended_.end()) return nullptr;
  std::vector<std::string> names;
  names.reserve(running_.size());
  for (const auto& [other, channel] : running_) names.push_back(other);
  std::ranges::sort(names);
  const std::string shown = without_passwords(name);
  fail(ErrorCode::invalid_argument, "there is no source '{}'{}", shown,
       names.empty() ? "" : "; " + advice_for(shown, names));
}

ChannelPtr Roster::find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return find_locked(name);
}

ChannelPtr Roster::remove(const std::string& name) {
  const std::lock_guard lock(mutex_);
  ChannelPtr channel = find_locked(name);
  if (channel) channel->removed = true;
  forget(name);
  return channel;
}

std::vector<ChannelPtr> Roster::stop(const std::exception_ptr& failure) {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  if (failure && !failure_) {
    failure_ = failure;
    failed_ = true;
    changed_.notify_all();
  }
  std::vector<ChannelPtr> channels;
  channels.reserve(running_.size());
  for (const auto& [name, channel] : running_) channels.push_back(channel);
  return channels;
}

ChannelPtr Roster::begin_end(Channel& channel) {
  const std::lock_guard lock(mutex_);
  channel.ending = true;
  return running_.at(channel.name);
}

void Roster::end(Channel& channel, std::shared_ptr<health::CameraRecord> record) {
  const std::lock_guard lock(mutex_);
  const auto own = running_.find(channel.name);
  if (own != running_.end() && own->second.get() == &channel) {
    running_.erase(own);
    if (!channel.removed) ended_.emplace_back(channel.name, record);
    if (std::ssize(ended_) > limits::sources) ended_.pop_front();
  }
  record.reset();
  channel.ended = true;
  --alive_;
  changed_.notify_all();
}

void Roster::wait_for(const Channel& channel) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return channel.ended; });
}

void Roster::wait_for_all() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return alive_ == 0; });
}

bool Roster::wait(std::optional<std::chrono::nanoseconds> longest) {
  const auto now = Clock::now();
  const auto done = [&] { return alive_ == 0 || failure_; };
  std::unique_lock lock(mutex_);
  if (longest && *longest < Deadline::max() - now) {
    changed_.wait_until(lock, now + *longest, done);
  } else {
    changed_.wait(lock, done);
  }
  if (failure_) std::rethrow_exception(failure_);
  return alive_ == 0;
}

void Roster::throw_failure() const {
  // It never changes once it is set.
  if (failed_) std::rethrow_exception(failure_);
}

}  // namespace framewell::pipeline
