#include "device/context_turns.hpp"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <thread>

namespace framewell {
namespace {

bool at_once() { return true; }

TEST(ContextTurns, ADecoderWaitsForCapturesAndForOtherDecoders) {
  ContextTurns turns;
  ContextTurns::Turn first = turns.for_capture();
  ContextTurns::Turn second = turns.for_capture();
  first.reset();
  EXPECT_FALSE(turns.for_decoder(at_once));
  second.reset();
  std::array<ContextTurns::Turn, ContextTurns::decoders_at_once> opening;
  for (ContextTurns::Turn& turn : opening) EXPECT_TRUE(turn = turns.for_decoder(at_once));
  EXPECT_FALSE(turns.for_decoder(at_once));
}

TEST(ContextTurns, ACaptureWaitsForTheDecoderThatIsOpening) {
  ContextTurns turns;
  ContextTurns::Turn opening = turns.for_decoder(at_once);
  std::atomic<bool> opened = false;
  const std::jthread capture([&] {
    const auto start = std::chrono::steady_clock::now();
    const ContextTurns::Turn turn = turns.for_capture();
    EXPECT_TRUE(opened || std::chrono::steady_clock::now() - start >= std::chrono::seconds(1));
    opened.wait(false);
  });
  // Other decoders may join until the capture waits.
  while (turns.for_decoder(at_once)) std::this_thread::yield();
  opened = true;
  opened.notify_all();
  opening.reset();
}

}  // namespace
}  // namespace framewell
