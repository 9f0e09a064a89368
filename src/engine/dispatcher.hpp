#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "engine/request.hpp"
#include "engine/signature.hpp"

namespace framewell {

/// Holds one engine's waiting requests, and answers each exactly once. It starts no thread:
/// Workers lends it some. No callback runs, and no request is destroyed, under its lock.
class Dispatcher {
 public:
  Dispatcher(std::string name, int max_queue, Log log);

  /// Keeps a place for the request, which must then be enqueued or refused. Throws
  /// ErrorCode::queue_full or ErrorCode::device_lost.
  void admit(Request& request);
  /// All at once, so that they can share a batch.
  void enqueue(std::span<const RequestPtr> requests);
  void refuse(const RequestPtr& request, const Error& error);

  /// These loop until it is closed and nothing waits.
  void serve(int slot);
  void expire();
  /// Gets programs for the requests that have none, which keep their places and deadlines
  /// meanwhile.
  void compile();
  void close();

  void add_stats(EngineStats& stats) const;

 private:
  void run(std::span<const Share> batch, int slot);
  /// Queues the requests that were held for this need again, or fails them.
  void release(const Need& need, const Route& route, const std::optional<Error>& error);
  /// Returns the error to report: if it means that the device is lost, all that waits fails too.
  Error triage(const Error& error);
  void finish(std::span<const Share> shares, const std::optional<Error>& error);
  void wake_all();
  void answer(Request& request);
  /// Returns whether it had any, and so released the lock for a while.
  bool fail_expired(std::unique_lock<std::mutex>& lock);

  const std::string name_;
  const int max_queue_;
  const Log log_;

  mutable std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_earlier_expiry_;
  std::condition_variable has_held_;
  /// The shapes in hand, without their rows: those of any number of rows may share a program.
  std::set<Shapes> compiling_;
  schedule::BatchQueue<RequestPtr> queue_;
  std::optional<Error> lost_;
  bool closed_ = false;
  EngineStats counts_;
};

}  // namespace framewell
