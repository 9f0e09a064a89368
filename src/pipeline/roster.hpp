#pragma once

#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <unordered_map>

#include "pipeline/channel.hpp"

namespace framewell::pipeline {

using ChannelPtr = std::shared_ptr<Channel>;

/// Which sources a pipeline has, and whether it has stopped. Safe from any thread.
class Roster {
 public:
  /// `start` runs under the lock, and may refuse the channel by throwing.
  void add(const ChannelPtr& channel, const std::function<void()>& start);
  /// These give null for a source that has ended, and throw for a name that it does not know.
  ChannelPtr find(const std::string& name) const;
  ChannelPtr remove(const std::string& name);
  /// Refuses more, and gives those that run. The first failure is kept.
  std::vector<ChannelPtr> stop(const std::exception_ptr& failure = nullptr);

  /// Frees its name, so that its last callback can add it again.
  ChannelPtr begin_end(Channel& channel);
  void end(Channel& channel, std::shared_ptr<health::CameraRecord> record);

  void wait_for(const Channel& channel);
  void wait_for_all();
  /// See Pipeline::wait.
  bool wait(std::optional<std::chrono::nanoseconds> longest);
  bool has_failed() const { return failed_; }
  void throw_failure() const;

 private:
  using Ended = std::pair<std::string, std::shared_ptr<health::CameraRecord>>;

  ChannelPtr find_locked(const std::string& name) const;
  void forget(const std::string& name);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::unordered_map<std::string, ChannelPtr> running_;
  std::list<Ended> ended_;  ///< The latest, whose records keep them in Runtime::health().
  int alive_ = 0;
  bool stopped_ = false;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
};

}  // namespace framewell::pipeline
