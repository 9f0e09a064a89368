#include <cmath>
#include <thread>

#include "codec/file/fixture.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;

using PackedSource = PackFileTest;
FRAMEWELL_ON_PACKERS(PackedSource, "cpu", "lazy", "cuda");

/// Each frame's index, or an x for each error.
std::string readings_of(Source& source) {
  std::string readings;
  while (true) {
    try {
      const std::optional<SourceFrame> frame = source.read();
      if (!frame) return readings;
      readings += std::to_string(frame->index);
    } catch (const Error& error) {
      readings += error.code() == ErrorCode::damaged_data ? 'x' : '!';
    }
  }
}

TEST_P(PackedSource, GivesWhatWasRecordedWhateverItsName) {
  constexpr FrameView picture{.format = PixelFormat::nv12,
                              .width = 34,
                              .height = 18,
                              .matrix = ColorMatrix::bt709,
                              .range = ColorRange::full,
                              .rotation = 270,
                              .mirrored = true};
  path.replace_filename("clip.png");
  PackWriter writer(*packer, path, {.key_interval = 5, .metadata = {.frame_rate = 4}});
  writer.write(scene(picture, 0), 7.5, 30);
  writer.write(view_of("a note"));
  writer.write(scene(picture, 1), 8.5, 34);
  writer.close();

  const auto source = runtime->open(path, {.loop = true});
  EXPECT_EQ(source->info().frame_rate, 4);
  EXPECT_EQ(source->info().gpu, runtime->devices()[0].gpu);
  int step = 0;
  for (const auto& [index, time] :
       {std::pair{30, 7.5}, {34, 8.5}, {35, 8.75}, {39, 9.75}, {40, 10}}) {
    const SourceFrame frame = source->read().value();
    const FrameView& view = frame.frame.view();
    EXPECT_EQ(std::pair(frame.index, frame.time), std::pair(std::int64_t{index}, time));
    EXPECT_EQ(pixels(frame.frame), scene_bytes(picture, step++ % 2));
    EXPECT_EQ(std::tie(view.matrix, view.range, view.rotation, view.mirrored),
              std::tie(picture.matrix, picture.range, picture.rotation, picture.mirrored));
    EXPECT_EQ(view.location.gpu, source->info().gpu);
  }

  const auto told = runtime->open(
      path, {.gpu_decode = false, .matrix = ColorMatrix::bt2020, .range = ColorRange::limited});
  EXPECT_EQ(told->info().frame_count, 2);
  const Frame frame = told->read().value().frame;
  EXPECT_FALSE(frame.view().location.on_gpu());
  EXPECT_EQ(frame.view().matrix, ColorMatrix::bt2020);
  EXPECT_EQ(frame.view().range, ColorRange::limited);
  EXPECT_EQ(readings_of(*told), "34");
}

TEST_P(PackedSource, GoesOnPastDamageButDoesNotLoopOverIt) {
  write_clip(5, 2);
  std::string file = file_contents(path);
  folder.write("cut", file.substr(0, file.rfind("FWFR") + 70));
  EXPECT_EQ(readings_of(*runtime->open(folder.path() / "cut", {.loop = true})), "0123x");
  file[file.find("FWFR") + 70] ^= 1;
  EXPECT_EQ(readings_of(*runtime->open(folder.write("changed", file), {.loop = true})), "xx234");
}

TEST_P(PackedSource, ATimeThatIsNoNumberBecomesTheOneBefore) {
  PackWriter writer(*packer, path);
  for (const double time : {2.0, std::nan("")}) writer.write(scene(small_grey, 0), time);
  writer.close();
  const auto source = runtime->open(path);
  source->read();
  EXPECT_EQ(source->read().value().time, 2);
}

TEST_P(PackedSource, NeedsFrames) {
  PackWriter(*packer, path).write(view_of("tensors"));
  EXPECT_TRUE(fails(ErrorCode::unreadable_source, "only bytes", [&] { runtime->open(path); }));
  resize_file(path, 20);
  EXPECT_TRUE(fails(ErrorCode::damaged_data, "cut off", [&] { runtime->open(path); }));
}

TEST_P(PackedSource, InRealTimeWaitsUntilItIsCancelled) {
  PackWriter writer(*packer, path);
  for (const double time : {0.0, 0.02, 3600.0}) writer.write(scene(small_grey, 0), time);
  writer.close();
  int polls_left = INT32_MAX;
  const auto source =
      runtime->open(path, {.realtime = true, .cancelled = [&] { return --polls_left < 0; }});
  EXPECT_TRUE(source->info().live);
  const auto start = std::chrono::steady_clock::now();
  source->read();
  EXPECT_GE(source->read().value().decoded - start, 20ms);
  polls_left = 2;
  EXPECT_TRUE(fails(ErrorCode::cancelled, "cancelled", [&] { source->read(); }));
  EXPECT_FALSE(source->read());
}

TEST_P(PackedSource, InRealTimeSkipsWhatASlowReaderMissed) {
  PackWriter writer(*packer, path, {.key_interval = 3, .metadata = {.frame_rate = 1000}});
  for (int step = 0; step < 6; ++step) writer.write(scene(small_grey, step));
  writer.close();
  const auto source = runtime->open(path, {.realtime = true, .max_lag = 1ms});
  source->read();
  std::this_thread::sleep_for(10ms);
  EXPECT_FALSE(source->read());
  EXPECT_EQ(source->info().skipped_at_end, 5);
}

}  // namespace
}  // namespace framewell::test
