#include <sys/stat.h>

#include <fstream>
#include <random>
#include <thread>

#include "core/clock.hpp"
#include "video/each_device.hpp"
#include "video/ffmpeg.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::array group_clips{"groups_h264.mp4", "groups_h264_open.ts", "groups_hevc.mkv",
                                 "groups_hevc_open.mp4"};

class Playback : public EachDevice {
 protected:
  /// Three passes must each give what one does.
  void expect_loop(const std::string& file) {
    SCOPED_TRACE(file);
    const std::vector<SourceFrame> once = read_all(file, {.gpu_decode = false}).frames;
    ASSERT_FALSE(once.empty());
    const auto source = open(file, {.loop = true});
    EXPECT_FALSE(source->info().live);
    EXPECT_EQ(source->info().frame_count, 0);
    const double period = once.size() > 1 ? once[1].time : 1 / source->info().frame_rate;
    for (std::int64_t i = 0; i < 3 * std::ssize(once); ++i) {
      const SourceFrame read = source->read().value();
      ASSERT_EQ(read.index, i);
      ASSERT_NEAR(read.time, static_cast<double>(i) * period, 1e-3) << i;
      ASSERT_TRUE(same_picture(read.frame, once[i % once.size()].frame)) << i;
    }
  }

  /// With a reader that stops at random frames.
  void expect_exact_skips(const std::string& file) {
    SCOPED_TRACE(file);
    const std::vector<SourceFrame> once = read_all(file, {.gpu_decode = false}).frames;
    const auto source = open(file, {.realtime = true, .loop = true, .max_lag = 40ms});
    std::minstd_rand random(1);
    std::int64_t next = 0;
    for (int skips = 0; skips < 8;) {
      const SourceFrame read = source->read().value();
      ASSERT_EQ(read.index, next + read.skipped);
      ASSERT_NEAR(read.time, static_cast<double>(read.index) * once[1].time, 1e-3);
      ASSERT_TRUE(same_picture(read.frame, once[read.index % once.size()].frame)) << read.index;
      next = read.index + 1;
      skips += read.skipped > 0 ? 1 : 0;
      if (random() % 8 == 0) std::this_thread::sleep_for(45ms);
    }
  }
};

TEST_P(Playback, ALoopRepeatsEveryFrameAndCountsOn) {
  for (const char* name : group_clips) expect_loop(clip_file(name));
  for (const char* name : {"h264_cropped.h264", "h264_resizing.ts", "vp9.mkv", "mjpeg.avi"}) {
    expect_loop(clip_file(name));
  }
}

TEST_P(Playback, ASlowReaderSkipsToKeyFramesAndEachIsCounted) {
  for (const char* name : group_clips) expect_exact_skips(clip_file(name));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_P(Playback, RealtimeGivesNoFrameBeforeItsTime) {
  const Deadline start = Clock::now();
  const Reading reading = read_all(clip_file("groups_hevc.mkv"), {.realtime = true, .max_lag = 1h});
  EXPECT_TRUE(reading.info.live);
  EXPECT_EQ(reading.info.gpu, device->gpu());
  EXPECT_THAT(reading.errors, IsEmpty());
  ASSERT_THAT(reading.frames, SizeIs(48));
  for (const SourceFrame& read : reading.frames) {
    // Reordering may let a picture out one packet sooner than the first.
    EXPECT_GE(milliseconds(read.decoded - start), read.time * 1000 - 5);
    EXPECT_LE(read.decoded, Clock::now());
  }
}

FRAMEWELL_ON_EACH_DEVICE(Playback);

class PlaybackOnCpu : public Playback {
  void SetUp() override {}
};

TEST_F(PlaybackOnCpu, LoopsFilesAsTheyAreCutAndWrapped) {
  FRAMEWELL_NEEDS_PROGRAM("ffmpeg");
  if (av_find_input_format("flv") == nullptr) GTEST_SKIP() << "this FFmpeg has few formats";
  const std::string input = "-i " + clip_file("groups_h264.mp4");
  const std::string open_groups = "-i " + clip_file("groups_h264_open.ts");
  for (const auto& [name, arguments] : std::vector<std::pair<std::string, std::string>>{
           {"one.mp4", input + " -c copy -frames:v 1"},
           {"edited.mp4", "-ss 0.08 " + input + " -c copy"},
           {"midway.mkv", open_groups + " -ss 0.04 -c copy"},
           {"a.flv", input + " -c copy"},
           {"a.y4m", input + " -frames:v 3"}}) {
    ASSERT_TRUE(ffmpeg(arguments + " " + path(name)));
    expect_loop(path(name));
  }
}

TEST_F(PlaybackOnCpu, SkipsInMpeg2sOpenGroups) {
  FRAMEWELL_NEEDS_PROGRAM("ffmpeg");
  if (avcodec_find_encoder(AV_CODEC_ID_MPEG2VIDEO) == nullptr) GTEST_SKIP() << "no such encoder";
  ASSERT_TRUE(ffmpeg("-i " + clip_file("groups_h264.mp4") + " -c:v mpeg2video -g 12 -bf 2 " +
                     path("a.mkv")));
  expect_exact_skips(path("a.mkv"));
}

TEST_F(PlaybackOnCpu, FramesSkippedUpToTheEndAreCountedToo) {
  for (int i = 0; i < 3; ++i) write_image(path(std::to_string(i) + ".png"), solid(8, 8, {}));
  for (const auto& [name, frames] :
       {std::pair(clip_file("groups_h264.mp4"), 48), std::pair(folder.path().string(), 3)}) {
    const auto source = open(name, {.realtime = true, .max_lag = 10ms});
    ASSERT_TRUE(source->read());
    std::this_thread::sleep_for(300ms);
    std::int64_t seen = 1;
    while (const auto read = source->read()) seen += 1 + read->skipped;
    EXPECT_GT(source->info().skipped_at_end, 0);
    EXPECT_EQ(seen + source->info().skipped_at_end, frames);
  }
}

TEST_F(PlaybackOnCpu, AWaitForTheNextFrameCanBeCancelled) {
  const std::string header = "YUV4MPEG2 W2 H2 F1:3600 Cmono\n";
  const std::string hourly = folder.write("a.y4m", header + "FRAME\nabcdFRAME\nabcd");
  int polls = -1;
  const auto source = open(hourly, {.timeout = 2h, .realtime = true, .cancelled = [&] {
                                      return polls >= 0 && ++polls > 2;
                                    }});
  ASSERT_TRUE(source->read());
  polls = 0;
  EXPECT_TRUE(fails(ErrorCode::cancelled, "a.y4m: reading was cancelled", [&] { source->read(); }));
  EXPECT_FALSE(source->read());
}

TEST_F(PlaybackOnCpu, ALoopEndsAtDamageAndAtAPipe) {
  const std::string whole = clip("h264_untagged.mp4");
  const Reading cut =
      read_all(folder.write("cut.mp4", whole.substr(0, whole.size() - 100)), {.loop = true});
  EXPECT_LT(cut.frames.size(), 5U);
  ASSERT_THAT(cut.errors, SizeIs(1));
  EXPECT_THAT(cut.errors[0].what(), HasSubstr("cut off"));

  ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { std::ofstream(path("pipe")) << clip("vp9.mkv"); });
  const Reading piped = read_all(path("pipe"), {.loop = true});
  ASSERT_THAT(piped.errors, SizeIs(1));
  EXPECT_THAT(piped.errors[0].what(), HasSubstr("cannot loop"));
}

TEST_F(PlaybackOnCpu, ImagesLoopAndPlayAtTwentyFiveASecond) {
  write_image(path("1.png"), solid(8, 8, {1, 1, 1}));
  write_image(path("2.png"), solid(8, 8, {2, 2, 2}));
  for (const int images : {1, 2}) {
    const Deadline start = Clock::now();
    const auto source =
        open(path(images == 1 ? "1.png" : ""), {.realtime = true, .loop = true, .max_lag = 1h});
    EXPECT_TRUE(source->info().live && source->info().still);
    for (int i = 0; i < 4; ++i) {
      const SourceFrame read = source->read().value();
      EXPECT_EQ(read.index, i);
      EXPECT_DOUBLE_EQ(read.time, i / 25.0);
      EXPECT_GE(read.decoded - start, i * 40ms);
      EXPECT_EQ(pixel(read.frame, 0, 0)[0], 1 + i % images);
    }
  }
  folder.write("1.png", "text");
  folder.write("2.png", "text");
  EXPECT_THAT(read_all(folder.path(), {.loop = true}).errors, SizeIs(2));
}

}  // namespace
}  // namespace framewell::test
