#include "device/context_turns.hpp"

#include <chrono>

namespace framewell {

ContextTurns::Turn ContextTurns::for_capture() {
  std::unique_lock lock(mutex_);
  ++captures_;
  ended_.wait_for(lock, std::chrono::seconds(1), [this] { return decoders_ == 0; });
  lock.unlock();
  return turn_of(captures_);
}

ContextTurns::Turn ContextTurns::for_decoder(const std::function<bool()>& give_up) {
  const auto free = [this] { return captures_ == 0 && decoders_ < decoders_at_once; };
  do {
    std::unique_lock lock(mutex_);
    if (!ended_.wait_for(lock, std::chrono::milliseconds(100), free)) continue;
    ++decoders_;
    lock.unlock();
    return turn_of(decoders_);
  } while (!give_up());
  return nullptr;
}

ContextTurns::Turn ContextTurns::turn_of(int& holders) {
  return {this, [this, &holders](const void* /*self*/) {
            const std::lock_guard lock(mutex_);
            --holders;
            ended_.notify_all();
          }};
}

}  // namespace framewell
