#include <cmath>

#include "video/ffmpeg.hpp"
#include "video/fixture.hpp"
#include "warp/preparation.hpp"

namespace framewell::test {
namespace {

using testing::IsEmpty;
using testing::SizeIs;
using Writer = VideoTest;

constexpr Color orange{230, 120, 30};

TEST_F(Writer, ImagesComeBack) {
  const Frame picture = to_rgb(open(clip_file("vp9_odd.mkv"))->read().value().frame);
  write_image(path("a.png"), picture);
  write_image(path("a.JPG"), picture);
  const Frame png = open(path("a.png"))->read().value().frame;
  ASSERT_EQ(std::pair(png.width(), png.height()), std::pair(203, 151));
  for (int i = 0; i < 151; ++i) EXPECT_EQ(pixel(png, i, i), pixel(picture, i, i));
  EXPECT_TRUE(shows_pattern(open(path("a.JPG"))->read().value().frame, 0));
}

TEST_F(Writer, VideosComeBackWithEveryFrameAndTheirRate) {
  for (const char* name : {"a.mp4", "a.MKV", "a.mov", "a.avi", "12:30 %d.ts"}) {
    SCOPED_TRACE(name);
    if (av_guess_format(nullptr, name, nullptr) == nullptr) continue;
    VideoWriter writer(path(name), 30000.0 / 1001);
    for (int i = 0; i < 30; ++i) writer.write(solid(64, 48, {8 * i, 120, 30}), i * 1001 / 30000.0);
    writer.close();
    const Reading reading = read_all(path(name));
    EXPECT_THAT(reading.errors, IsEmpty());
    ASSERT_THAT(reading.frames, SizeIs(30));
    EXPECT_NEAR(reading.info.frame_rate, 29.97, 0.01);
    EXPECT_NEAR(reading.frames[29].time, 29 / 29.97, 0.002);
    for (int i = 0; i < 30; ++i) {
      EXPECT_LE(distance(pixel(to_rgb(reading.frames[i].frame), 9, 9), {8 * i, 120, 30}), 7) << i;
    }
  }
}

TEST_F(Writer, FramesKeepTheirTimes) {
  const std::vector<std::pair<double, double>> given_and_shown{
      {5, 0}, {5.033, 0.033}, {5.5, 0.5}, {5.5, 0.501}, {8, 3}, {1e9, 603}, {1e9 + 1, 604}};
  for (const char* name : {"a.mp4", "a.mkv", "a.ts"}) {
    SCOPED_TRACE(name);
    VideoWriter writer(path(name), 30);
    for (const auto& times : given_and_shown) writer.write(solid(64, 48, orange), times.first);
    EXPECT_TRUE(
        fails(ErrorCode::invalid_argument, "time", [&] { writer.write(solid(2, 2, {}), NAN); }));
    writer.close();
    const Reading reading = read_all(path(name));
    ASSERT_THAT(reading.frames, SizeIs(given_and_shown.size()));
    for (const SourceFrame& read : reading.frames) {
      EXPECT_NEAR(read.time, given_and_shown[read.index].second, 1e-4);
    }
  }
}

TEST_F(Writer, OddSidesArePaddedAndOtherSizesFitted) {
  {
    VideoWriter writer(path("a.mp4"), 0);
    writer.write(solid(101, 75, orange), 0);
    writer.write(solid(300, 600, orange), 0.04);
    writer.write(solid(1, 1, orange), 0.08);
  }
  const Reading reading = read_all(path("a.mp4"));
  ASSERT_THAT(reading.frames, SizeIs(3));
  EXPECT_EQ(reading.info.frame_rate, 25);
  for (const SourceFrame& read : reading.frames) {
    const Frame rgb = to_rgb(read.frame);
    ASSERT_EQ(std::pair(rgb.width(), rgb.height()), std::pair(102, 76));
    EXPECT_LE(distance(pixel(rgb, 50, 4), orange), 12);
    EXPECT_LE(distance(pixel(rgb, 2, 37), read.index == 0 ? orange : Color{}), 12);
  }
}

TEST_F(Writer, AssigningFinishesTheOldFile) {
  VideoWriter writer(path("a.mp4"), 10);
  writer.write(solid(1, 1, orange), 0);
  writer = VideoWriter(path("empty.mp4"), 10);
  EXPECT_THAT(read_all(path("a.mp4")).frames, SizeIs(1));
  writer.close();
  EXPECT_FALSE(std::filesystem::exists(path("empty.mp4")));
  EXPECT_TRUE(
      fails(ErrorCode::invalid_argument, "closed", [&] { writer.write(solid(2, 2, {}), 0); }));
}

TEST_F(Writer, AFullDiskIsAnError) {
  const Frame frame = solid(64, 48, orange);
  for (const char* name : {"full.png", "full.jpg", "full.mp4", "full.mkv", "full.ts"}) {
    std::filesystem::create_symlink("/dev/full", path(name));
  }
  for (const char* name : {"full.png", "full.jpg"}) {
    EXPECT_TRUE(fails(ErrorCode::io, "No space left", [&] { write_image(path(name), frame); }));
  }
  for (const char* name : {"full.mp4", "full.mkv", "full.ts"}) {
    EXPECT_TRUE(fails(ErrorCode::io, path(name) + ": No space left", [&] {
      VideoWriter writer(path(name), 10);
      writer.write(frame, 0);
      writer.close();
    }));
  }
}

TEST_F(Writer, RefusesWhatItCannotWrite) {
  const Frame frame = solid(4, 4, orange);
  const Frame yuv = open(clip_file("hevc.mp4"))->read().value().frame;
  const ErrorCode code = ErrorCode::invalid_argument;
  EXPECT_TRUE(fails(code, "name it .png", [&] { write_image(path("a.gif"), frame); }));
  EXPECT_TRUE(fails(code, "to_rgb", [&] { write_image(path("a.png"), yuv); }));
  EXPECT_TRUE(fails(code, "name it .mp4", [&] { const VideoWriter writer(path("a.txt"), 10); }));
  EXPECT_TRUE(fails(code, "frame rate", [&] { const VideoWriter writer(path("a.mp4"), NAN); }));
  EXPECT_TRUE(
      fails(ErrorCode::io, "No such", [&] { const VideoWriter writer(path("a/b.mp4"), 1); }));
}

}  // namespace
}  // namespace framewell::test
