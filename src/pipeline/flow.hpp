#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <tuple>

#include "pipeline/channel.hpp"

namespace framewell::pipeline {

/// Where frames wait: for room in the models, and then for their callbacks. It puts one lock round
/// the policy in src/schedule, under which no frame is freed and no hook is called.
class Flow {
 public:
  struct Hooks {
    /// exchange() has frames to give.
    std::function<void()> admitted;
    /// Someone must call take() until it gives nothing.
    std::function<void(Channel&)> deliverable;
  };

  Flow(const Plan& plan, std::vector<DeviceInfo> devices, Hooks hooks);

  /// Before its first frame.
  void open(Channel& channel, bool live);
  /// Counts the frame as received, unless the channel is closed; then it returns false.
  bool offer(Channel& channel, JobPtr job);
  /// It takes no more frames. Those that wait are answered, or with `discard` dropped.
  void close(Channel& channel, bool discard = false);
  /// A reader's last call.
  void end_reading(Channel& channel);

  /// Returns once a file may decode another frame as large as its last.
  void wait_for_window(Channel& channel, std::int64_t pixels);
  void wait_until_delivered(Channel& channel);

  /// Takes all of `progress` but its orders, and gives the frames that have been admitted.
  std::vector<JobPtr> exchange(Progress& progress);

  struct Delivery {
    JobPtr job;
    bool last = false;  ///< The channel is over, and Flow has let go of it.
  };
  /// `callback_ms` is what the job before took, if this courier has had one.
  Delivery take(Channel& channel, std::optional<double> callback_ms);

 private:
  class Turn;

  void join_lane(Channel& channel, int gpu);
  void review(Channel& channel, Turn& turn);
  void shed(Channel& channel, Turn& turn);
  void admit(Turn& turn);
  void shut(Channel& channel, bool discard, Turn& turn);

  const Plan& plan_;
  const std::vector<DeviceInfo> devices_;
  const Hooks hooks_;
  std::mutex mutex_;
  schedule::FairShares shares_;
  std::map<std::tuple<int, bool, int>, int> rooms_;  ///< By model, regions and GPU.
  std::vector<JobPtr> admitted_;
  int files_ = 0;
};

}  // namespace framewell::pipeline
