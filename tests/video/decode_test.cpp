#include <thread>

#include "video/each_device.hpp"
#include "video/h264.hpp"
#include "warp/preparation.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

enum class Place {
  nvdec,   ///< On every GPU that Framewell supports.
  cpu,     ///< On none.
  either,  ///< It depends on the GPU and on FFmpeg.
};

class Decode : public EachDevice {
 protected:
  /// The frames in host memory, once checked for where they were decoded, what was said about
  /// that, and how far they are from the CPU's.
  std::vector<Frame> decode(const std::string& name, Place place, int tolerance = 0) {
    warnings.clear();
    const Reading reading = read_all(clip_file(name));
    const Reading on_cpu = read_all(clip_file(name), {.gpu_decode = false});
    EXPECT_THAT(reading.errors, IsEmpty());
    std::vector<Frame> frames;
    bool fell_back = false;
    for (const SourceFrame& read : reading.frames) {
      const SourceFrame& expected = on_cpu.frames.at(frames.size());
      EXPECT_EQ(read.index, std::ssize(frames));
      EXPECT_NEAR(read.time, 0.1 * static_cast<double>(read.index), 1e-6);
      fell_back |= GetParam() && !read.frame.view().location.on_gpu();
      frames.push_back(on_host(read.frame));
      EXPECT_FALSE(expected.frame.view().location.on_gpu());
      EXPECT_LE(largest_difference(frames.back(), expected.frame), tolerance);
    }
    if (GetParam() && place != Place::either) {
      EXPECT_EQ(fell_back, place == Place::cpu) << whole_log;
    }
    if (fell_back) {
      EXPECT_THAT(warnings, ElementsAre(HasSubstr(name + ": decoding on the CPU: ")));
    } else {
      EXPECT_THAT(warnings, IsEmpty());
    }
    return frames;
  }

  void expect_pattern(const std::string& name, Place place, int width = 202, int height = 150,
                      int tolerance = 0) {
    SCOPED_TRACE(name);
    const std::vector<Frame> frames = decode(name, place, tolerance);
    ASSERT_THAT(frames, SizeIs(5));
    for (int i = 0; i < 5; ++i) {
      EXPECT_EQ(frames[i].width(), width);
      EXPECT_EQ(frames[i].height(), height);
      EXPECT_TRUE(shows_pattern(frames[i], i));
    }
  }
};

TEST_P(Decode, FollowsColorTags) {
  expect_pattern("h264_untagged.mp4", Place::nvdec);
  expect_pattern("h264_709.mp4", Place::nvdec);
  expect_pattern("h264_709_full.mp4", Place::nvdec);
  expect_pattern("h264_601_full.mkv", Place::nvdec);
}

TEST_P(Decode, TheUserOverridesTags) {
  const SourceOptions options{.matrix = ColorMatrix::bt2020, .range = ColorRange::limited};
  const Frame frame = open(clip_file("h264_709_full.mp4"), options)->read().value().frame;
  EXPECT_EQ(frame.view().matrix, ColorMatrix::bt2020);
  EXPECT_EQ(frame.view().range, ColorRange::limited);
  EXPECT_FALSE(shows_pattern(on_host(frame), 0));
}

TEST_P(Decode, DeepSamples) {
  expect_pattern("hevc_10_2020.mp4", Place::nvdec);
  expect_pattern("hevc_12.mp4", Place::nvdec, 202, 150, 1);
}

TEST_P(Decode, FullerChroma) {
  expect_pattern("hevc_444.mp4", Place::nvdec);
  expect_pattern("hevc_444_10.mp4", Place::nvdec);
  expect_pattern("h264_422.mp4", Place::cpu);
}

TEST_P(Decode, Grey) {
  for (const char* name : {"h264_gray.mp4", "hevc_gray.mp4"}) {
    SCOPED_TRACE(name);
    const std::vector<Frame> frames = decode(name, Place::cpu);
    ASSERT_THAT(frames, SizeIs(5));
    EXPECT_LE(distance(pixel(to_rgb(frames[4]), 101, 75), {200, 200, 200}), 2);
    EXPECT_LE(distance(pixel(to_rgb(frames[4]), 0, 0), {88, 88, 88}), 2);
  }
}

TEST_P(Decode, ACameraThatTurnsGreyAndBack) {
  const std::vector<Frame> frames = decode("h264_night.ts", Place::cpu);
  ASSERT_THAT(frames, SizeIs(15));
  EXPECT_TRUE(shows_pattern(frames[14], 4));
}

TEST(H264Watch, FindsGreyInEitherFraming) {
  const auto bytes = [](const std::string& text) {
    return std::span(reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
  };
  for (const std::string name : {"h264_gray.mp4", "h264_lossless.mp4", "h264_709.mp4"}) {
    const std::string file = clip(name);
    const std::string avcc = file.substr(file.find("avcC") + 4);
    const std::string set = avcc.substr(8, avcc[7]);
    const bool expected = name != "h264_709.mp4";
    EXPECT_EQ(video::H264Watch(bytes(avcc)).needs_cpu(), expected) << name;

    using namespace std::string_literals;
    video::H264Watch start_codes({});
    start_codes.see(bytes("\0\0\0\1\x09\xf0\0\0\1"s + set + "\0\0\1\x65"s));
    EXPECT_EQ(start_codes.needs_cpu(), expected) << name;
    video::H264Watch lengths(bytes("\1\x64\0\x0a\xff\xe0\0\0\0"s));
    lengths.see(bytes("\0\0\0\2\x09\xf0\0\0\0"s + avcc[7] + set + "\0\0\0\1\x65"s));
    EXPECT_EQ(lengths.needs_cpu(), expected) << name;
  }
}

TEST_P(Decode, OtherCodecs) {
  expect_pattern("hevc.mp4", Place::nvdec);
  expect_pattern("vp9.mkv", Place::nvdec);
  expect_pattern("mjpeg.avi", Place::cpu, 138, 102);
}

TEST_P(Decode, Av1) {
  const Reading reading = read_all(clip_file("av1.mkv"));
  if (reading.frames.empty()) {
    ASSERT_THAT(reading.errors.at(0).what(), HasSubstr("this FFmpeg cannot decode av1"));
    GTEST_SKIP() << "neither this FFmpeg nor this device decodes AV1";
  }
  ASSERT_THAT(reading.frames, SizeIs(5));
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(shows_pattern(on_host(reading.frames[i].frame), i));
}

TEST_P(Decode, OddSides) { expect_pattern("vp9_odd.mkv", Place::cpu, 203, 151); }

TEST_P(Decode, WhatNvdecLacksGoesToTheCpuAndIsSaidOnce) {
  expect_pattern("ffv1.mkv", Place::cpu, 66, 50);
  expect_pattern("h264_tiny.mp4", Place::cpu, 32, 64);
  expect_pattern("h264_lossless.mp4", Place::cpu);
  expect_pattern("mpeg4.avi", Place::cpu);
}

TEST_P(Decode, ACropOnEverySide) {
  expect_pattern("h264_cropped.h264", Place::nvdec, 196, 140);
  const Frame whole = to_rgb(decode("h264_untagged.mp4", Place::nvdec).at(0));
  const Frame cropped = to_rgb(decode("h264_cropped.h264", Place::nvdec).at(0));
  for (int i = 0; i < 140; ++i) EXPECT_EQ(pixel(cropped, i, i), pixel(whole, i + 6, i + 10));
}

TEST_P(Decode, ARotationTag) {
  const std::vector<Frame> frames = decode("h264_turned.mp4", Place::nvdec);
  ASSERT_THAT(frames, SizeIs(5));
  EXPECT_EQ(frames[0].width(), 150);
  EXPECT_EQ(frames[0].height(), 202);
  EXPECT_TRUE(shows_pattern(frames[0], 0, 1));
}

TEST_P(Decode, GoesOnWhenTheSizeChanges) {
  const std::vector<Frame> frames = decode("h264_resizing.ts", Place::cpu);
  ASSERT_THAT(frames, SizeIs(20));
  const Reading reading = read_all(clip_file("h264_resizing.ts"));
  for (int i = 0; i < 20; ++i) {
    const int width = std::array{202, 320, 32, 202}[i / 5];
    EXPECT_EQ(frames[i].width(), width);
    EXPECT_TRUE(shows_pattern(frames[i], i % 5));
    EXPECT_EQ(reading.frames.at(i).frame.view().location.on_gpu(), GetParam() && width != 32);
  }
}

TEST_P(Decode, ACutFileGivesItsFramesAndThenSaysSo) {
  for (const char* name : {"h264_untagged.mp4", "h264_601_full.mkv", "mpeg4.avi"}) {
    SCOPED_TRACE(name);
    const std::string whole = clip(name);
    const std::size_t cut = whole.size() - (whole.size() > 5000 ? 500 : 150);
    const Reading reading = read_all(folder.write(name, whole.substr(0, cut)));
    ASSERT_THAT(reading.frames, testing::Not(IsEmpty()));
    EXPECT_TRUE(shows_pattern(on_host(reading.frames[0].frame), 0));
    ASSERT_THAT(reading.errors, SizeIs(1));
    EXPECT_EQ(reading.errors[0].code(), ErrorCode::io);
    EXPECT_THAT(reading.errors[0].what(), HasSubstr(std::string(name) + ": it is cut off"));
  }
}

TEST_P(Decode, GoesOnAfterDamage) {
  std::string bytes = clip("mjpeg.avi");
  const std::size_t second = bytes.find("\xff\xd8", bytes.find("\xff\xd8") + 2);
  bytes.replace(second, 600, 600, '\0');
  const Reading reading = read_all(folder.write("damaged.avi", bytes));
  ASSERT_THAT(reading.frames, SizeIs(4));
  EXPECT_NEAR(reading.frames[1].time, 0.2, 1e-6);
  EXPECT_TRUE(shows_pattern(on_host(reading.frames[3].frame), 4));
  ASSERT_THAT(reading.errors, SizeIs(1));
  EXPECT_THAT(reading.errors[0].what(),
              testing::ContainsRegex("damaged.*; 4 frames could be read"));
}

TEST_P(Decode, StillImagesStayOnTheCpuUnremarked) {
  write_image(path("still.jpg"), solid(256, 256, {10, 20, 30}));
  EXPECT_FALSE(open(path("still.jpg"))->read().value().frame.view().location.on_gpu());
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_P(Decode, ManySourcesAtOnce) {
  const std::string file = clip_file("h264_709.mp4");
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      const Reading reading = read_all(file);
      ASSERT_THAT(reading.frames, SizeIs(5));
      for (int i = 0; i < 5; ++i) EXPECT_TRUE(shows_pattern(on_host(reading.frames[i].frame), i));
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(ledger->report().gpu.bytes, 0);
}

TEST_P(Decode, RealFootageInFullWithoutSteadyAllocation) {
  FRAMEWELL_NEEDS_DATA();
  const auto source = open(data_file("media/people.mp4"));
  const auto on_cpu = open(data_file("media/people.mp4"), {.gpu_decode = false});
  std::int64_t count = 0;
  while (const std::optional<SourceFrame> read = source->read()) {
    const SourceFrame expected = on_cpu->read().value();
    EXPECT_EQ(read->frame.view().location.on_gpu(), GetParam());
    EXPECT_NEAR(read->time, static_cast<double>(count) / source->info().frame_rate, 1e-3);
    if (count++ % 100 == 50) {
      EXPECT_EQ(largest_difference(on_host(read->frame), expected.frame), 0);
    }
  }
  EXPECT_EQ(count, source->info().frame_count);
  for (const MemoryAccount& account : ledger->report().accounts) {
    if (account.owner != source->info().name) continue;
    EXPECT_EQ(account.kind, MemoryKind::gpu);
    EXPECT_LE(account.use.allocations, 3);
  }
}

INSTANTIATE_TEST_SUITE_P(On, Decode, testing::Bool(),
                         [](const auto& test) { return test.param ? "gpu" : "cpu"; });

}  // namespace
}  // namespace framewell::test
