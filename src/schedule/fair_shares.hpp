#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "core/clock.hpp"
#include "schedule/room.hpp"

namespace framewell::schedule {

/// A source's standing in FairShares, where it must stay at one address.
class Claim {
 public:
  double weight = 1;
  bool live = false;  ///< Neither may change while it is in a lane.

 private:
  friend class FairShares;

  std::optional<int> lane_;
  double turn_ = 0;
  Clock::time_point newest_;
  bool stale_ = false;
  std::optional<std::multimap<double, Claim*>::iterator> place_;
};

/// Says whose frame goes next, so that sources get weighted max-min fair shares of the rooms that
/// they need. It has no lock and reads no clock.
///
/// Sources that need the same rooms form a lane. Each frame puts its source's next turn off by one
/// over its weight, and the earliest turn goes first. Lanes that meet in a room compare how far
/// their turns have moved on. A frame costs the logarithm of the sources, and a look at each lane.
///
/// A slow camera's turn may come long after its newest frame. Fresh frames then go first, and it
/// keeps the turn for its next.
class FairShares {
 public:
  static constexpr std::chrono::milliseconds fresh_for{35};

  int add_room(const Room& room);
  Room& room(int index) { return rooms_[index].size; }

  /// Takes it out of any other lane. Each of its frames will take a place in each of `rooms`.
  void join(Claim& claim, const std::vector<int>& rooms);
  void leave(Claim& claim);

  /// Says how many frames it could send now, and when the newest came.
  void want(Claim& claim, std::size_t frames, Clock::time_point newest = {});
  /// Gives places to one frame, whose source then wants no more until it says so. Null if none fit.
  Claim* next(Clock::time_point time);
  void release(int room) { --rooms_[room].taken; }

 private:
  struct Places {
    Room size;
    int taken = 0;
    int cameras = 0;
    double clock = 0;  ///< The latest turn that it has served.

    int limit() const { return size.frames(cameras > 0); }
  };

  struct Lane {
    std::vector<int> rooms;
    std::vector<double> offsets;  ///< From this lane's turns to each room's clock.
    std::multimap<double, Claim*> waiting;
    double now = 0;
    double weight = 0;

    double next_turn() const;
  };

  static void put_off_stale(Lane& lane, Clock::time_point time);
  /// How far its next turn lies past its rooms' clocks. Nothing if it has to wait.
  std::optional<double> lead_of(Lane& lane);

  std::vector<Places> rooms_;
  std::deque<Lane> lanes_;
};

}  // namespace framewell::schedule
