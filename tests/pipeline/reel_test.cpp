#include "pipeline/replay/reel.hpp"

#include <numeric>
#include <random>

#include "pipeline/replay/clip_files.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using replay::Window;
using Numbers = std::vector<std::int64_t>;

Numbers from_to(int first, int last) {
  Numbers all(last - first + 1);
  std::iota(all.begin(), all.end(), first);
  return all;
}

/// Ten frames a second, whose records take 160 bytes of their 320.
class Reels : public testing::Test {
 protected:
  void start(const ReplayOptions& options) { reel_.emplace(options); }

  bool arrive(double time, int side = 8) {
    static const std::uint8_t unread = 0;
    return reel_->arrive(Frame({PixelFormat::gray8, side, side, {{{&unread}}}}), time, 0);
  }
  void pack_all() {
    while (!reel_->waiting().empty()) {
      auto task = reel_->begin(320);
      if (!task) return;
      reel_->packed(*task, 160);
    }
  }
  void play_to(int last) {
    for (; played_ <= last; ++played_, pack_all()) arrive(played_ / 10.0);
  }
  Window& ask(std::chrono::milliseconds before, std::chrono::milliseconds after,
              std::optional<double> time = {}, bool by_rule = true) {
    Window& window = reel_->ask({.before = before, .after = after}, time, by_rule);
    if (window.id == 0) window.id = ++ids_;
    return window;
  }
  Numbers write(Window& window) {
    Numbers numbers;
    for (const replay::Record* record; (record = reel_->read(window)) != nullptr; pack_all()) {
      numbers.push_back(record->number);
      reel_->advance(window);
    }
    return numbers;
  }
  Numbers held(bool keys_only = false) const {
    Numbers numbers;
    for (const replay::Record& record : reel_->ring().records()) {
      if (record.key || !keys_only) numbers.push_back(record.number);
    }
    return numbers;
  }

  std::optional<replay::Reel> reel_{ReplayOptions{.length = 4s, .key_interval = 5}};
  int played_ = 0;
  int ids_ = 0;
};

TEST_F(Reels, HoldTheirLengthInWholeGroups) {
  play_to(102);
  EXPECT_EQ(held(), from_to(60, 102));
  play_to(105);
  EXPECT_EQ(held(), from_to(65, 105));
}

TEST_F(Reels, StartAGroupAtANewSizeAndAfterAPause) {
  for (const double time : {0.0, 0.1}) arrive(time);
  for (const double time : {0.2, 0.3, 2.0, 2.1}) arrive(time, 16);
  pack_all();
  EXPECT_EQ(held(true), (Numbers{0, 2, 4}));
}

TEST_F(Reels, GoOnWhereTimeStandsStillOrGoesBack) {
  play_to(9);
  Window& window = ask(0s, 1s);
  for (int i = 0; i < 500; ++i, pack_all()) {
    arrive(i % 2 == 0 ? -i : 1 - i);
    write(window);
  }
  EXPECT_EQ(window.last, 9 + 25);
  EXPECT_TRUE(reel_->is_over(window));
  reel_->remove(window);
  arrive(-1000);
  pack_all();
  EXPECT_NEAR(std::ssize(held()), 4 * 25 + 3, 3);
  arrive(1.7e308);
  pack_all();
  EXPECT_EQ(held().size(), 1U);
}

TEST_F(Reels, AClipRunsFromAKeyFrameToItsEnd) {
  play_to(52);
  Window& window = ask(1s, 2s);
  play_to(73);
  EXPECT_FALSE(reel_->is_over(window));
  play_to(200);
  EXPECT_TRUE(reel_->is_over(window));
  EXPECT_EQ(write(window), from_to(40, 72));
}

TEST_F(Reels, AClipIsTheSameWhenPackingLags) {
  for (; played_ <= 52; ++played_) arrive(played_ / 10.0);
  Window& window = ask(1s, 2s);
  play_to(200);
  EXPECT_EQ(write(window), from_to(40, 72));
}

TEST_F(Reels, AClipMayBeOfAnEarlierTime) {
  play_to(100);
  EXPECT_EQ(write(ask(500ms, 500ms, 8.0)), from_to(75, 85));
  EXPECT_EQ(write(ask(500ms, 500ms, 1.0)), Numbers{});
}

TEST_F(Reels, AClipWaitsForAFrameThatIsStillOnItsWay) {
  play_to(100);
  Window& window = ask(0s, 0s, 10.2);
  play_to(200);
  EXPECT_EQ(write(window), from_to(100, 102));
  EXPECT_EQ(ask(0s, 0s, 1.7e9).end, reel_->ring().records().back().at) << "not a frame's time";
}

TEST_F(Reels, AskingForMoreOfThePastThanAnOpenClipHasStartsAnother) {
  play_to(100);
  EXPECT_EQ(write(ask(0s, 5s)), from_to(100, 100));
  play_to(101);
  EXPECT_EQ(write(ask(3s, 5s)), from_to(70, 101));
  play_to(102);
  EXPECT_EQ(ask(3s, 5s).id, 2);
}

TEST_F(Reels, WhatFlickersMakesOneClip) {
  play_to(20);
  Window& window = ask(0s, 0s);
  for (const int frame : {21, 24, 33}) {
    play_to(frame);
    EXPECT_EQ(ask(0s, 0s).id, 1);
  }
  play_to(46);
  EXPECT_EQ(ask(0s, 0s).id, 2);
  EXPECT_EQ(write(window), from_to(20, 33));
  EXPECT_EQ(reel_->ask({.name = "other"}, {}, true).id, 0);
}

TEST_F(Reels, ARuleRestsAfterALostClipButACallDoesNot) {
  play_to(0);
  reel_->lose(ask(0s, 0s));
  for (int frame = 1; frame <= 50; ++frame) {
    play_to(frame);
    EXPECT_EQ(ask(0s, 0s).id, 1);
  }
  reel_->remove(ask(0s, 0s, {}, false));
  play_to(52);
  EXPECT_EQ(ask(0s, 0s).id, 3);
}

TEST_F(Reels, AStuckDiskCostsACameraTheOldestFramesAndTheNewestButNotTheMoment) {
  start({.length = 100s, .budget_bytes = 41 * 160, .key_interval = 5});
  play_to(99);
  ASSERT_EQ(held(), from_to(65, 99));
  Window& window = ask(100s, 100s);
  play_to(1000);
  EXPECT_EQ(reel_->waiting().size(), 256U);
  EXPECT_FALSE(arrive(100.1));
  const Numbers written = write(window);
  EXPECT_EQ(written, from_to(95, static_cast<int>(written.back())));
  EXPECT_EQ(window.missed, 95 - 65);
}

TEST_F(Reels, AFileWaitsForTheDiskInstead) {
  start({.length = 100s, .budget_bytes = 41 * 160, .key_interval = 5});
  reel_->is_file = true;
  play_to(99);
  ASSERT_EQ(held(), from_to(65, 99));
  Window& window = ask(100s, 100s);
  play_to(200);
  EXPECT_EQ(write(window), from_to(65, 200));
  EXPECT_EQ(window.missed, 0);
}

TEST(Rings, NeverLetRecordsOverlapOrPassTheBudget) {
  std::mt19937 random(7);
  const auto up_to = [&](std::int64_t most) {
    return 1 + static_cast<std::int64_t>(random() % most);
  };
  for (int round = 0; round < 100; ++round) {
    const std::int64_t largest = up_to(2000);
    const ReplayOptions options{.length = 1h,
                                .budget_bytes = largest + up_to(20 * largest),
                                .key_interval = static_cast<int>(up_to(8))};
    replay::Ring ring(options);
    for (int number = 0; number < 200; ++number) {
      const std::int64_t room = up_to(largest);
      replay::Record record = ring.place({number, number * 0.1}, room, true, INT64_MAX).value();
      ASSERT_EQ(record.offset % 16, 0);
      ASSERT_LE(record.offset + room, options.budget_bytes);
      for (const replay::Record& old : ring.records()) {
        ASSERT_TRUE(old.offset + old.bytes <= record.offset || record.offset + room <= old.offset);
      }
      record.bytes = up_to(room);
      ring.push(record);
      ASSERT_TRUE(ring.records().front().key);
      ASSERT_EQ(ring.records().front().number + std::ssize(ring.records()), number + 1);
    }
  }
}

TEST(ClipFiles, LeaveTheLastOfADiskToOtherFiles) {
  constexpr std::uintmax_t mib = 1 << 20;
  EXPECT_TRUE(replay::leaves_room({1 << 20 << 10, 0, 12 * mib}, mib));
  EXPECT_FALSE(replay::leaves_room({1 << 20 << 10, 0, 11 * mib}, mib));
  EXPECT_TRUE(replay::leaves_room({mib * mib, 0, 65 * mib}, mib));
  EXPECT_FALSE(replay::leaves_room({mib * mib, mib * mib, 64 * mib}, mib));
  EXPECT_TRUE(replay::leaves_room({}, mib)) << "a file system that gives no figures";
}

TEST(ClipNames, AreSafeAndHoldNoSecret) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Tür 2", "Tür-2"},
      {"../../etc/passwd", "etc-passwd"},
      {"..", ""},
      {"-rf\n\x1b[2J", "rf-2J"},
      {"rtsp://admin:se/c@ret@10.0.0.7:554/live/1?t=abc", "10-0-0-7-554-live-1"},
      {"admin:secret@cam.example/1", "admin-cam-example-1"},
      {"rtsp://cam/user=a_password=secret_channel=1", "cam-user-a-password-channel-1"},
      {std::string(300, 'a') + "ü" + std::string(79, 'b'), std::string(79, 'b')}};
  for (const auto& [text, name] : cases) EXPECT_EQ(replay::file_name_of(text), name);
}

}  // namespace
}  // namespace framewell::test
