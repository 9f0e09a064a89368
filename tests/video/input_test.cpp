#include <fmt/core.h>

#include <random>

#include "core/os.hpp"
#include "video/ffmpeg.hpp"
#include "video/fixture.hpp"
#include "warp/preparation.hpp"

namespace framewell::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

std::string contents(const std::string& path) {
  return os::read_file(path, 1 << 24, ErrorCode::io);
}

class Input : public VideoTest {
 protected:
  std::string image(const std::string& name, int level = 100) {
    write_image(path(name), solid(8, 6, {level, level, level}));
    return path(name);
  }

  testing::AssertionResult refused(const std::string& source, ErrorCode code,
                                   const std::string& text) {
    return fails(code, text, [&] { open(source)->read(); });
  }

  /// Against what the ffmpeg program shows, which has the given size.
  void expect_as_ffmpeg_shows(const std::string& file, int width, int height) {
    ASSERT_TRUE(ffmpeg(fmt::format(
        "-i {} -sws_flags neighbor+accurate_rnd+full_chroma_int -pix_fmt rgb24 -frames:v 1 {}",
        file, path("shown.rgb"))));
    const std::string bytes = contents(path("shown.rgb"));
    const Frame shown({.width = width, .height = height, .planes = {{{bytes.data()}}}});
    const Frame ours = to_rgb(open(file)->read().value().frame);
    ASSERT_EQ(std::ssize(bytes), width * height * 3);
    ASSERT_EQ(std::pair(ours.width(), ours.height()), std::pair(width, height));
    int largest = 0;
    for (int i = 0; i < width * height; ++i) {
      largest = std::max(
          largest, distance(pixel(ours, i % width, i / width), pixel(shown, i % width, i / width)));
    }
    EXPECT_LE(largest, 2);
  }
};

TEST_F(Input, DescribesAVideoAndAnImage) {
  const SourceInfo video = open(clip_file("hevc.mp4"))->info();
  EXPECT_EQ(video.name, path("hevc.mp4"));
  EXPECT_FALSE(video.still || video.live);
  EXPECT_EQ(video.frame_rate, 10);
  EXPECT_EQ(video.frame_count, 5);

  const Reading still = read_all(image("a.png"));
  EXPECT_TRUE(still.info.still);
  EXPECT_EQ(still.info.frame_count, 1);
  EXPECT_THAT(still.frames, SizeIs(1));
}

TEST_F(Input, PixelFormatsAreWithinTwoLevelsOfFfmpeg) {
  FRAMEWELL_NEEDS_PROGRAM("ffmpeg");
  for (const char* format :
       {"yuv420p",     "yuv422p",     "yuv444p",     "yuv420p10le", "yuv422p10le",
        "yuv444p10be", "yuv420p12le", "yuv422p12le", "yuv411p",     "yuv440p",
        "yuva420p",    "nv21",        "uyvy422",     "gray",        "gray10le",
        "gray16be",    "ya8",         "monob",       "pal8",        "bgr24",
        "argb",        "bgr0",        "rgb48be",     "gbrp",        "gbrp10le"}) {
    SCOPED_TRACE(format);
    ASSERT_TRUE(
        ffmpeg(fmt::format("-f lavfi -i testsrc=64x48 -frames:v 1 -pix_fmt {} -c rawvideo {}",
                           format, path("raw.nut"))));
    expect_as_ffmpeg_shows(path("raw.nut"), 64, 48);
  }
}

TEST_F(Input, SaysWhatTheFirstLossyImageOfAFolderLost) {
  FRAMEWELL_NEEDS_PROGRAM("ffmpeg");
  image("1.png");
  ASSERT_TRUE(ffmpeg("-f lavfi -i testsrc=8x6 -frames:v 1 -pix_fmt ya8 " + path("2.png")));
  image("3.png");
  const auto source = open(folder.path());
  source->read();
  EXPECT_EQ(source->info().conversion_loss, "");
  while (source->read()) {
    EXPECT_EQ(source->info().conversion_loss, "the alpha of its ya8 pixels is dropped");
  }
}

TEST_F(Input, TaggedClipsAreWithinTwoLevelsOfFfmpeg) {
  FRAMEWELL_NEEDS_PROGRAM("ffmpeg");
  for (const char* name : {"h264_untagged.mp4", "h264_709.mp4", "h264_709_full.mp4",
                           "h264_601_full.mkv", "hevc_10_2020.mp4", "hevc_gray.mp4"}) {
    SCOPED_TRACE(name);
    expect_as_ffmpeg_shows(clip_file(name), 202, 150);
  }
  expect_as_ffmpeg_shows(clip_file("h264_turned.mp4"), 150, 202);
}

TEST_F(Input, ImageFormatsAreWithinTwoLevelsOfFfmpeg) {
  FRAMEWELL_NEEDS_PROGRAM("ffmpeg");
  for (const char* name : {"a.png", "a.jpg", "a.bmp", "a.tiff", "a.tga", "a.ppm", "a.webp"}) {
    SCOPED_TRACE(name);
    ASSERT_TRUE(ffmpeg("-f lavfi -i testsrc=64x48 -frames:v 1 " + path(name)));
    expect_as_ffmpeg_shows(path(name), 64, 48);
  }
}

TEST_F(Input, FollowsEveryExifOrientation) {
  const std::string jpeg = contents(image("plain.jpg"));
  const std::array<std::pair<int, bool>, 8> expected{{{0, false},
                                                      {0, true},
                                                      {180, false},
                                                      {180, true},
                                                      {270, true},
                                                      {90, false},
                                                      {90, true},
                                                      {270, false}}};
  for (char tag = 1; tag <= 8; ++tag) {
    const std::string exif = "\xff\xe1\0\x22"s +
                             "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s + tag +
                             std::string(6, '\0');
    const auto file = folder.write("turned.jpg", jpeg.substr(0, 2) + exif + jpeg.substr(2));
    const FrameView view = open(file)->read().value().frame.view();
    EXPECT_EQ(std::pair(view.rotation, view.mirrored), expected[tag - 1]) << +tag;
  }
}

TEST_F(Input, ANameIsOnlyAName) {
  image("1.png", 7);
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  for (const char* name : {"12:30.png", "pipe:0.png", "%d.png", "100%.png", "*.png", "a?{b}.png",
                           "-y.png", "caf\xc3\xa9 \"1\".PNG", "me:you@home.png"}) {
    write_image(name, solid(4, 4, {99, 99, 99}));
    const Reading reading = read_all(name);
    EXPECT_EQ(reading.info.name, name);
    EXPECT_THAT(reading.frames, SizeIs(1)) << name;
    for (const SourceFrame& read : reading.frames) EXPECT_EQ(pixel(read.frame, 0, 0)[0], 99);
  }
  std::filesystem::current_path(before);
}

TEST_F(Input, ContentCountsAboveTheExtension) {
  const std::string png = contents(image("a.png", 77));
  for (const char* name : {"really_png.jpg", "no_extension"}) {
    const Reading reading = read_all(folder.write(name, png));
    EXPECT_TRUE(reading.info.still);
    EXPECT_EQ(pixel(reading.frames.at(0).frame, 0, 0)[0], 77);
  }
  const std::string jpeg = contents(image("a.jpg"));
  EXPECT_THAT(read_all(folder.write("with_preview.jpg", jpeg + jpeg)).frames, SizeIs(1));
}

TEST_F(Input, AMotionJpegFileIsAVideo) {
  if (av_find_input_format("mjpeg") == nullptr) GTEST_SKIP() << "this FFmpeg has no such demuxer";
  const std::string jpeg = contents(image("a.jpg"));
  EXPECT_THAT(read_all(folder.write("dump.mjpeg", jpeg + jpeg + jpeg)).frames, SizeIs(3));
}

TEST_F(Input, AFolderIsReadInNaturalOrderPastABadImage) {
  for (const char* name : {"f10.png", "f2.JPG", "F3.png", "f001.png", ".hidden.png", "g.jpeg"}) {
    image(name);
  }
  folder.write("f4.png", "not an image");
  folder.write("notes.txt", "text");
  clip_file("hevc.mp4");
  std::filesystem::create_directory(path("inner.png"));

  const Reading reading = read_all(folder.path());
  EXPECT_TRUE(reading.info.still);
  EXPECT_EQ(reading.info.frame_count, 6);
  std::vector<std::string> seen;
  seen.reserve(reading.frames.size());
  for (const SourceFrame& read : reading.frames) {
    seen.push_back(fmt::format("{} {}", read.index, read.file));
  }
  EXPECT_THAT(seen, ElementsAre("0 f001.png", "1 f2.JPG", "2 F3.png", "4 f10.png", "5 g.jpeg"));
  ASSERT_THAT(reading.errors, SizeIs(1));
  EXPECT_EQ(reading.errors[0].code(), ErrorCode::unreadable_source);
  EXPECT_THAT(reading.errors[0].what(), HasSubstr(path("f4.png")));
}

TEST_F(Input, JoinedRecordingsAreNotDamaged) {
  for (const char* name : {"1.ts", "2.ts"}) {
    VideoWriter writer(path(name), 10);
    for (int i = 0; i < 3; ++i) writer.write(solid(64, 48, {}), i / 10.0);
  }
  const Reading reading =
      read_all(folder.write("both.ts", contents(path("1.ts")) + contents(path("2.ts"))));
  EXPECT_THAT(reading.errors, IsEmpty());
  ASSERT_THAT(reading.frames, SizeIs(6));
  EXPECT_NEAR(reading.frames[5].time, 0.5, 1e-6);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("a gap or a join")));
}

TEST_F(Input, APartialLastPacketIsACut) {
  const std::string frame = "FRAME\n" + std::string(8 * 8 * 3 / 2, 'a');
  const std::string y4m = "YUV4MPEG2 W8 H8 F1:1 C420\n" + frame + frame + frame;
  const std::string ts = clip("h264_resizing.ts");
  // A recording may also begin inside a packet.
  for (const auto& [name, whole] :
       {std::pair{"a.y4m", y4m}, {"a.ts", ts}, {"b.ts", ts.substr(50)}}) {
    SCOPED_TRACE(name);
    EXPECT_THAT(read_all(folder.write(name, whole)).errors, IsEmpty());
    for (const int lost : {1, 100}) {
      const Reading reading = read_all(folder.write(name, whole.substr(0, whole.size() - lost)));
      EXPECT_GE(reading.frames.size(), 2);
      ASSERT_THAT(reading.errors, SizeIs(1));
      EXPECT_EQ(reading.errors[0].code(), ErrorCode::io);
      EXPECT_THAT(reading.errors[0].what(), HasSubstr("cut off"));
    }
  }
}

TEST_F(Input, WhatCannotBeReadGetsOneClearError) {
  const ErrorCode code = ErrorCode::unreadable_source;
  EXPECT_TRUE(refused(folder.path(), code, "holds no images"));
  EXPECT_TRUE(refused(path("absent.mp4"), code, "absent.mp4: No such file"));
  EXPECT_TRUE(refused(folder.write("empty.mp4", ""), code, "empty.mp4: the file is empty"));
  EXPECT_TRUE(refused(folder.write("a.txt", std::string(9000, 'a')), code, "not a video"));
  EXPECT_TRUE(refused(folder.write("a.mp4", clip("hevc.mp4").substr(0, 500)), code, "moov atom"));
  EXPECT_TRUE(refused(folder.write("a.yuv", std::string(9000, 'a')), code, "-video_size WxH"));
  EXPECT_TRUE(
      refused(folder.write("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\na.ts\n"), code,
              "local playlists are refused"));
  EXPECT_TRUE(refused("ftp://127.0.0.1/a.mp4", code, "ftp URLs are not supported"));
  EXPECT_TRUE(refused("", ErrorCode::invalid_argument, "empty"));
  for (const char* name : {"half.jpg", "half.png"}) {
    write_image(path(name), to_rgb(open(clip_file("hevc.mp4"))->read().value().frame));
    const std::string whole = contents(path(name));
    EXPECT_TRUE(refused(folder.write(name, whole.substr(0, whole.size() / 2)), code, "cut off"));
  }
}

TEST_F(Input, SoundAloneIsNoVideo) {
  FRAMEWELL_NEEDS_PROGRAM("ffmpeg");
  ASSERT_TRUE(ffmpeg(fmt::format("-f lavfi -i sine=d=0.1 -i {} -map 0 -map 1 -c:v copy {}",
                                 image("cover.png"), path("song.mp3"))));
  EXPECT_TRUE(refused(path("song.mp3"), ErrorCode::unreadable_source, "holds no video"));
}

TEST_F(Input, APlaylistOpensNoOtherFile) {
  clip_file("h264_resizing.ts");
  for (const auto& list :
       {folder.write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n" +
                                      path("h264_resizing.ts") + "\n#EXT-X-ENDLIST\n"),
        folder.write("list.avi", "ffconcat version 1.0\nfile h264_resizing.ts\n")}) {
    EXPECT_TRUE(refused(list, ErrorCode::unreadable_source, list.filename()));
  }
}

TEST_F(Input, AHeaderPastTheSizeLimitIsRefused) {
  const std::string jpeg = contents(image("a.jpg"));
  for (const auto& [width, height] : {std::pair{16385, 8}, {20000, 12000}, {60000, 60000}}) {
    const std::string message = fmt::format("{}x{} is past the limit of 16384", width, height);
    std::string huge = jpeg + std::string(1 << 22, '\0');
    huge.replace(huge.find("\xff\xc0") + 5, 4,
                 {static_cast<char>(height >> 8), static_cast<char>(height),
                  static_cast<char>(width >> 8), static_cast<char>(width)});
    EXPECT_TRUE(refused(folder.write("huge.jpg", huge), ErrorCode::limit_exceeded, message));
    const std::string header = fmt::format("YUV4MPEG2 W{} H{} F1:1 C420\nFRAME\n", width, height);
    EXPECT_TRUE(refused(folder.write("huge.y4m", header), ErrorCode::limit_exceeded, message));
  }
  write_image(path("widest.png"), solid(16384, 2, {1, 2, 3}));
  EXPECT_EQ(open(path("widest.png"))->read().value().frame.width(), 16384);
}

TEST_F(Input, ChangedBytesGiveFramesOrOneErrorOfAKnownKind) {
  std::mt19937 random(1);
  for (const char* name : {"h264_untagged.mp4", "hevc_444_10.mp4", "vp9.mkv", "h264_resizing.ts"}) {
    for (int trial = 0; trial < 25; ++trial) {
      std::string bytes = clip(name);
      for (int i = 0; i < 8; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
      const Reading reading = read_all(folder.write(name, bytes));
      EXPECT_LE(reading.errors.size(), 1);
      EXPECT_GT(reading.frames.size() + reading.errors.size(), 0);
      for (const Error& error : reading.errors) {
        EXPECT_THAT(error.code(), testing::AnyOf(ErrorCode::unreadable_source, ErrorCode::io,
                                                 ErrorCode::limit_exceeded))
            << error.what();
      }
    }
  }
}

TEST_F(Input, CancellingEndsAFileAndAFolder) {
  image("1.png");
  image("2.png");
  for (const std::string& name : {clip_file("hevc.mp4"), folder.path().string()}) {
    bool cancelled = false;
    const auto source = open(name, {.cancelled = [&] { return cancelled; }});
    cancelled = true;
    EXPECT_TRUE(fails(ErrorCode::cancelled, "cancelled", [&] { source->read(); }));
    EXPECT_FALSE(source->read());
  }
}

TEST_F(Input, TheHostProgramKeepsItsOwnFfmpegMessages) {
  EXPECT_THAT(read_all(folder.write("a.mp4", clip("hevc.mp4").substr(0, 500))).frames, IsEmpty());
  EXPECT_THAT(whole_log, HasSubstr("a.mp4: FFmpeg: moov atom not found"));
  av_log(nullptr, AV_LOG_ERROR, "the host's line\n");
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::AllOf(HasSubstr("the host's line"), testing::Not(HasSubstr("moov"))));
  testing::internal::CaptureStderr();
}

}  // namespace
}  // namespace framewell::test
