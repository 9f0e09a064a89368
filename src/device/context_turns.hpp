#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

namespace framewell {

/// Keeps decoders from opening or closing during a graph's capture, which they would break. Safe
/// from any thread.
class ContextTurns {
 public:
  /// A capture waits for no more than these. One at a time would leave the driver idle in between.
  static constexpr int decoders_at_once = 4;

  /// The turn ends when it is destroyed.
  using Turn = std::shared_ptr<const void>;

  /// Captures share their turn, and go before the decoders that wait. It stops waiting after a
  /// second, since a broken capture is only tried again.
  [[nodiscard]] Turn for_capture();
  /// Null if `give_up`, which is polled during the wait, returned true.
  [[nodiscard]] Turn for_decoder(const std::function<bool()>& give_up);

 private:
  /// Call it without the lock, once `holders` counts the turn.
  Turn turn_of(int& holders);

  std::mutex mutex_;
  std::condition_variable ended_;
  int captures_ = 0;  ///< Those that wait, too.
  int decoders_ = 0;
};

}  // namespace framewell
