#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/clock.hpp"

namespace framewell::schedule {

/// Jobs share a batch only with jobs of the same lane object.
struct Lane {
  int max_batch = 1;
};

/// What the policy knows of a request.
struct Demand {
  const Lane* lane =
      nullptr;  ///< Without one it is held: it has a place and may expire, but cannot run.
  std::int64_t jobs = 1;  ///< They may be spread over several batches.
  std::optional<Deadline> deadline;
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

  explicit BatchQueue(int capacity) : capacity_(capacity) {}

  /// Claims a place before the request's input is copied, so that a refusal costs no memory.
  bool reserve() {
    if (reserved_ + std::ssize(entries_) >= capacity_) return false;
    ++reserved_;
    return true;
  }

  void unreserve() { --reserved_; }

  /// Takes a reserved place.
  void push(Request request, const Demand& demand) {
    const auto entry = entries_.insert(entries_.end(), {std::move(request), demand});
    if (demand.lane == nullptr) ++held_;
    if (demand.deadline) entry->expiry = expiries_.emplace(*demand.deadline, entry);
    unreserve();
  }

  bool empty() const { return entries_.empty(); }
  bool has_held() const { return held_ > 0; }
  bool has_runnable() const { return std::ssize(entries_) > held_; }

  /// The oldest request that can run and those after it in its lane, as far as they fit. It never
  /// waits for more: batches grow by themselves while the device is busy.
  Shares take_batch() {
    Shares batch;
    if (!has_runnable()) return batch;
    auto next = entries_.begin();
    while (next->demand.lane == nullptr) ++next;
    const Lane* lane = next->demand.lane;
    std::int64_t room = lane->max_batch;
    while (next != entries_.end() && room > 0) {
      const auto entry = next++;
      if (entry->demand.lane == lane) room -= batch.emplace_back(take(entry, room)).count;
    }
    return batch;
  }

  /// The oldest held request that passes the test; null without one.
  template <typename Test>
  const Request* find_held(const Test& test) const {
    const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
      return entry.demand.lane == nullptr && test(entry.request);
    });
    return found == entries_.end() ? nullptr : &found->request;
  }

  template <typename Test>
  Shares take_held(const Test& test) {
    Shares taken;
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto entry = next++;
      if (entry->demand.lane == nullptr && test(entry->request)) taken.push_back(take_rest(entry));
    }
    return taken;
  }

  /// A request of which some jobs have started no longer expires.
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
  using Position = typename std::list<Entry>::iterator;
  using Expiries = std::multimap<Deadline, Position>;

  struct Entry {
    Request request;
    Demand demand;
    std::int64_t taken = 0;
    typename Expiries::iterator expiry{};  ///< Valid with a deadline, until a job is taken.
  };

  Share<Request> take(Position entry, std::int64_t most) {
    Share<Request> share{entry->request, entry->taken,
                         std::min(most, entry->demand.jobs - entry->taken)};
    if (entry->demand.deadline && entry->taken == 0) expiries_.erase(entry->expiry);
    if (entry->demand.lane == nullptr) --held_;
    entry->taken += share.count;
    if (entry->taken == entry->demand.jobs) entries_.erase(entry);
    return share;
  }

  Share<Request> take_rest(Position entry) { return take(entry, entry->demand.jobs); }

  std::int64_t capacity_;
  std::int64_t reserved_ = 0;
  std::int64_t held_ = 0;
  std::list<Entry> entries_;
  Expiries expiries_;
};

}  // namespace framewell::schedule
