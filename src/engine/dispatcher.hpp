#pragma once

#include <array>
#include <atomic>
#include <climits>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "engine/replies.hpp"
#include "engine/signature.hpp"

namespace framewell {

/// While one slot's batch computes, the other's is copied or prepared.
inline constexpr int slots = 2;

/// Holds one replica's requests until they have run or failed. It starts no thread: Workers lends
/// it some. No callback runs, and no request is destroyed, under its lock or under a permit.
class Dispatcher final : Admission::Client {
 public:
  Dispatcher(int max_queue, std::shared_ptr<Admission> admission, const Reporting& reporting);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher() override;

  /// Keeps a place for it if one is free, ahead of admit() or refuse().
  bool hold_place(Request& request);
  /// Keeps a place for the request, which must then be enqueued or refused. Throws
  /// ErrorCode::queue_full, deadline_exceeded or device_lost.
  void admit(Request& request);
  /// All at once, so that they can share a batch.
  void enqueue(std::span<const RequestPtr> requests);
  void refuse(const RequestPtr& request, const Error& error);

  /// These loop until it is closed and nothing waits.
  void serve(int slot);
  /// Fails requests on time while the slots cannot: for a deadline, a full queue or a lost device.
  void watch();
  /// Gets programs for the requests that have none, which keep their places and deadlines
  /// meanwhile.
  void compile();
  void close();

  void add_stats(EngineStats& stats) const { replies_.add_stats(stats); }

 private:
  using Shares = std::vector<Share>;
  using Lock = std::unique_lock<std::mutex>;

  int priority() const noexcept override { return priority_; }
  void note_loss(const Error& error) override;

  void take_turn(int slot);
  /// Returns each share's error, if it has one.
  std::vector<std::optional<Error>> run(std::span<const Share> batch, int slot);
  /// Queues the requests that were held for this need again, or fails them.
  void release(const Need& need, const Route& route, const std::optional<Error>& error);
  /// Returns the error to report: if it means that the device is lost, all that waits fails too.
  Error triage(const Error& error);
  Error too_late() const;

  /// The rest are called under the lock. This returns whether it had any, and so released it.
  bool fail_overdue(Lock& lock);
  void push(const RequestPtr& request);
  /// Of the requests that wait or run.
  Deadline next_deadline() const;
  bool idle() const;
  void publish_priority();
  void wake_all();

  const std::string name_;
  const int max_queue_;
  const std::shared_ptr<Admission> admission_;
  Replies replies_;
  std::atomic<int> priority_ = INT_MAX;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_news_;  ///< For watch().
  std::condition_variable has_held_;
  /// The shapes in hand, without their rows: those of any number of rows may share a program.
  std::set<Shapes> compiling_;
  schedule::BatchQueue<RequestPtr> queue_;
  std::array<std::span<const Share>, slots> running_;
  /// Out of the queue, and yet to be told.
  Shares late_;
  Shares displaced_;
  Deadline watched_until_ = Deadline::max();
  std::optional<Error> lost_;
  bool closed_ = false;
};

}  // namespace framewell
