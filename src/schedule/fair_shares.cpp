#include "schedule/fair_shares.hpp"

#include <algorithm>
#include <limits>

namespace framewell::schedule {
namespace {

/// The turns that a source keeps while it has no frame. So one that is within its share goes ahead
/// of the round, and one that was away cannot make up for all that it missed.
constexpr double saved_turns = 2;

}  // namespace

double FairShares::Lane::next_turn() const { return std::max(now, waiting.begin()->second->turn_); }

int FairShares::add_room(const Room& room) {
  rooms_.push_back({room});
  return static_cast<int>(rooms_.size()) - 1;
}

void FairShares::join(Claim& claim, const std::vector<int>& rooms) {
  leave(claim);
  auto lane = std::ranges::find(lanes_, rooms, &Lane::rooms);
  if (lane == lanes_.end()) lane = lanes_.insert(lane, {rooms, std::vector(rooms.size(), 0.0)});
  claim.lane_ = lane - lanes_.begin();
  claim.turn_ = lane->now;
  lane->weight += claim.weight;
  for (const int room : rooms) rooms_[room].cameras += claim.live ? 1 : 0;
}

void FairShares::leave(Claim& claim) {
  if (!claim.lane_) return;
  want(claim, 0);
  Lane& lane = lanes_[*claim.lane_];
  lane.weight -= claim.weight;
  for (const int room : lane.rooms) rooms_[room].cameras -= claim.live ? 1 : 0;
  claim.lane_.reset();
}

void FairShares::want(Claim& claim, std::size_t frames, Clock::time_point newest) {
  const bool wanted = frames > 0;
  const bool renewed = claim.stale_ && newest > claim.newest_;
  claim.newest_ = newest;
  if (wanted == claim.place_.has_value() && !renewed) return;
  Lane& lane = lanes_[claim.lane_.value()];
  claim.stale_ = false;
  if (claim.place_) lane.waiting.erase(*claim.place_);
  if (!wanted) return claim.place_.reset();
  if (!claim.place_) {
    // One that was held back for a moment also keeps a turn for each frame that waited.
    const double saved = std::max<double>(saved_turns, frames);
    claim.turn_ = std::max(claim.turn_, lane.now - saved / claim.weight);
  }
  claim.place_ = lane.waiting.emplace(claim.turn_, &claim);
}

void FairShares::put_off_stale(Lane& lane, Clock::time_point time) {
  while (!lane.waiting.empty()) {
    Claim& claim = *lane.waiting.begin()->second;
    if (!claim.live || claim.stale_ || time - claim.newest_ <= fresh_for) return;
    claim.stale_ = true;
    lane.waiting.erase(lane.waiting.begin());
    // Only so far, since a camera whose frames always come at a bad moment must get its share too.
    claim.place_ = lane.waiting.emplace(claim.turn_ + saved_turns / claim.weight, &claim);
  }
}

std::optional<double> FairShares::lead_of(Lane& lane) {
  if (lane.waiting.empty()) return std::nullopt;
  const double turn = lane.next_turn();
  double lead = std::numeric_limits<double>::lowest();
  for (std::size_t i = 0; i < lane.rooms.size(); ++i) {
    const Places& room = rooms_[lane.rooms[i]];
    const int limit = room.limit();
    // A lane is owed a roomful at most.
    lane.offsets[i] = std::max(lane.offsets[i], room.clock - limit / lane.weight - turn);
    const double ahead = turn + lane.offsets[i] - room.clock;
    // Two busy rooms are seldom free at once, so a lane may overfill one where it was overtaken.
    const bool owed = lane.rooms.size() > 1 && ahead < 0;
    if (room.taken >= (owed ? 2 : 1) * limit) return std::nullopt;
    lead = std::max(lead, ahead);
  }
  return lead;
}

Claim* FairShares::next(Clock::time_point time) {
  Lane* first = nullptr;
  double least = 0;
  for (Lane& lane : lanes_) {
    put_off_stale(lane, time);
    const std::optional<double> lead = lead_of(lane);
    if (!lead || (first != nullptr && *lead >= least)) continue;
    first = &lane;
    least = *lead;
  }
  if (first == nullptr) return nullptr;

  first->now = first->next_turn();
  for (std::size_t i = 0; i < first->rooms.size(); ++i) {
    Places& room = rooms_[first->rooms[i]];
    ++room.taken;
    room.clock = std::max(room.clock, first->now + first->offsets[i]);
  }
  Claim& claim = *first->waiting.begin()->second;
  want(claim, 0);
  claim.turn_ += 1 / claim.weight;
  return &claim;
}

}  // namespace framewell::schedule
