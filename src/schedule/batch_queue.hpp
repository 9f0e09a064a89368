#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "schedule/closing.hpp"

namespace framewell::schedule {

/// Jobs share a batch only with jobs of the same lane object.
struct Lane {
  int max_batch = 1;
  mutable BatchCosts costs;  ///< For whoever holds the queue.
};

/// What the policy knows of a request.
struct Demand {
  /// Without one it is held: it has a place and may expire, but cannot run.
  const Lane* lane = nullptr;
  std::int64_t jobs = 1;  ///< They may be spread over several batches.
  std::optional<Deadline> deadline;
  int priority = 0;
};

/// Jobs [first, first + count) of one request.
template <typename Request>
struct Share {
  Request request;
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// Decides which requests wait, which run together and which expire. It has no lock and reads no
/// clock. A Request is a handle that is cheap to copy.
template <typename Request>
class BatchQueue {
 public:
  using Shares = std::vector<Share<Request>>;

  struct Turn {
    Shares batch;
    Shares shed;  ///< These could not have been answered in time.
  };

  /// Up to `slots` of its batches run at once.
  explicit BatchQueue(int capacity, int slots = 1) : capacity_(capacity), slots_(slots) {}

  /// Claims a place before the request's input is copied, so that a refusal costs no memory.
  bool reserve() {
    if (reserved_ + std::ssize(entries_) >= capacity_) return false;
    ++reserved_;
    return true;
  }

  void unreserve() { --reserved_; }

  /// Frees a place by taking out the newest request of the lowest priority, if that is lower.
  std::optional<Share<Request>> displace_for(int priority) {
    if (empty() || entries_.rbegin()->first >= priority) return std::nullopt;
    return take_rest(std::prev(entries_.end()));
  }

  /// Takes a reserved place, behind all of its priority.
  void push(Request request, const Demand& demand) {
    const auto entry = entries_.emplace(demand.priority, Entry{std::move(request), demand});
    if (demand.lane == nullptr) ++held_;
    if (demand.deadline) entry->second.expiry = expiries_.emplace(*demand.deadline, entry);
    unreserve();
  }

  bool empty() const { return entries_.empty(); }
  bool has_held() const { return held_ > 0; }
  bool has_runnable() const { return std::ssize(entries_) > held_; }

  /// That of the next batch.
  std::optional<int> priority() {
    return has_runnable() ? std::optional(first_runnable()->first) : std::nullopt;
  }

  /// The first request that can run and those after it in its lane, as far as they fit the lane
  /// and the deadlines. It never waits for more: batches grow by themselves while the device is
  /// busy. The last of a lane runs however late, which keeps the costs measured.
  Turn take_batch(Deadline now) {
    Turn turn;
    if (!has_runnable()) return turn;
    auto next = first_runnable();
    const Lane& lane = *next->second.demand.lane;
    std::vector<Position> window;
    std::vector<Candidate> candidates;
    Closing closing;
    for (std::int64_t jobs = 0;;) {
      for (; next != entries_.end(); ++next) {
        if (next->second.demand.lane != &lane) continue;
        if (jobs >= lane.max_batch) break;
        window.push_back(next);
        jobs += next->second.left();
      }
      describe(window, lane, candidates);
      const bool last = window.size() == 1 && next == entries_.end();
      const std::int64_t behind = std::ssize(entries_) - std::ssize(window);
      closing =
          last ? Closing{candidates[0].jobs} : close_batch(candidates, behind, lane.costs, now);
      if (!closing.shed) break;
      jobs -= turn.shed.emplace_back(take_rest(window[*closing.shed])).count;
      window.erase(window.begin() + static_cast<std::ptrdiff_t>(*closing.shed));
    }
    for (auto entry = window.begin(); closing.jobs > 0; ++entry) {
      closing.jobs -= turn.batch.emplace_back(take(*entry, closing.jobs)).count;
    }
    return turn;
  }

  /// The first held request that passes the test; null without one.
  template <typename Test>
  const Request* find_held(const Test& test) const {
    for (const auto& [priority, entry] : entries_) {
      if (entry.demand.lane == nullptr && test(entry.request)) return &entry.request;
    }
    return nullptr;
  }

  template <typename Test>
  Shares take_held(const Test& test) {
    Shares taken;
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto entry = next++;
      if (entry->second.demand.lane == nullptr && test(entry->second.request)) {
        taken.push_back(take_rest(entry));
      }
    }
    return taken;
  }

  Shares take_expired(Deadline now) {
    Shares expired;
    while (!expiries_.empty() && expiries_.begin()->first <= now) {
      expired.push_back(take_rest(expiries_.begin()->second));
    }
    return expired;
  }

  Shares take_all() {
    Shares all;
    while (!empty()) all.push_back(take_rest(entries_.begin()));
    return all;
  }

  std::optional<Deadline> next_expiry() const {
    if (expiries_.empty()) return std::nullopt;
    return expiries_.begin()->first;
  }

 private:
  struct Entry;
  using Entries = std::multimap<int, Entry, std::greater<>>;
  using Position = typename Entries::iterator;
  using Expiries = std::multimap<Deadline, Position>;

  struct Entry {
    Request request;
    Demand demand;
    std::int64_t taken = 0;
    typename Expiries::iterator expiry{};  ///< Valid with a deadline.

    std::int64_t left() const { return demand.jobs - taken; }
  };

  Position first_runnable() {
    auto next = entries_.begin();
    while (next->second.demand.lane == nullptr) ++next;
    return next;
  }

  void describe(const std::vector<Position>& window, const Lane& lane,
                std::vector<Candidate>& candidates) const {
    candidates.clear();
    std::int64_t room = lane.max_batch;
    const Clock::duration between_batches = lane.costs.of(lane.max_batch) / slots_;
    for (const Position& position : window) {
      const Entry& entry = position->second;
      const std::int64_t jobs = std::min(room, entry.left());
      // This batch must leave time for those that take the rest of its jobs.
      const Clock::duration rest = between_batches * (entry.left() - jobs) / lane.max_batch;
      const std::optional<Deadline> deadline = entry.demand.deadline;
      candidates.push_back({jobs, deadline ? *deadline - rest : Deadline::max(), position->first});
      room -= jobs;
    }
  }

  Share<Request> take(Position position, std::int64_t most) {
    Entry& entry = position->second;
    Share<Request> share{entry.request, entry.taken, std::min(most, entry.left())};
    entry.taken += share.count;
    if (entry.left() > 0) return share;
    if (entry.demand.deadline) expiries_.erase(entry.expiry);
    if (entry.demand.lane == nullptr) --held_;
    entries_.erase(position);
    return share;
  }

  Share<Request> take_rest(Position position) { return take(position, position->second.left()); }

  std::int64_t capacity_;
  int slots_;
  std::int64_t reserved_ = 0;
  std::int64_t held_ = 0;
  Entries entries_;
  Expiries expiries_;
};

}  // namespace framewell::schedule
