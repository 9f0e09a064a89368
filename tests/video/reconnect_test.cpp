#include <atomic>

#include "core/clock.hpp"
#include "video/each_device.hpp"
#include "video/rtsp_server.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

/// Reads a camera, and checks what must hold through every failure.
class Viewer {
 public:
  explicit Viewer(std::unique_ptr<Source> camera) : source(std::move(camera)) {}

  /// Nothing for a failed try.
  std::optional<SourceFrame> read() {
    try {
      const SourceFrame frame = source->read().value();
      EXPECT_EQ(frame.index, last.index + 1 + frame.skipped);
      EXPECT_GT(frame.time, last.time);
      EXPECT_FALSE(source->info().reconnecting);
      return last = frame;
    } catch (const Error& error) {
      EXPECT_TRUE(source->info().reconnecting) << error;
      EXPECT_THAT(error.what(),
                  testing::AllOf(HasSubstr("; trying again in "), Not(HasSubstr("hush"))));
      return std::nullopt;
    }
  }

  SourceFrame next_frame() {
    while (!read()) continue;
    return last;
  }

  void read_to_failure() {
    while (read()) continue;
  }

  std::unique_ptr<Source> source;
  SourceFrame last{.index = -1, .time = -1};
};

/// Cancellation ends a test in which the camera never comes.
SourceOptions eager(std::chrono::milliseconds timeout = 10s) {
  return {.timeout = timeout,
          .max_backoff = 20ms,
          .max_lag = 1h,
          .cancelled = [end = Clock::now() + 2min] { return Clock::now() > end; }};
}

std::ptrdiff_t entries(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

Reply stream_reply(const std::string& name) { return {"HTTP/1.1 200 OK\r\n\r\n" + clip(name)}; }

class Reconnect : public EachDevice {
 protected:
  std::int64_t ledger_bytes() const {
    std::int64_t bytes = 0;
    for (const MemoryAccount& account : ledger->report().accounts) bytes += account.use.bytes;
    return bytes;
  }
};

TEST_P(Reconnect, ManyTimesLeavesNothingBehind) {
  const Server server([](const std::string&) { return stream_reply("groups_h264_open.ts"); });
  const std::string url = "http://" + server.address() + "/?token=hush";
  const std::vector<SourceFrame> pictures = read_all(url, {.reconnect = false}).frames;
  // The server closes a connection before the client sees its end.
  const auto held = [] { return std::pair(entries("/proc/self/fd"), entries("/proc/self/task")); };
  const auto before = held();
  const std::int64_t bytes = ledger_bytes();
  Viewer viewer(open(url, eager()));
  for (int connection = 0; connection < 30; ++connection) {
    for (const SourceFrame& picture : pictures) {
      const SourceFrame read = viewer.read().value();
      ASSERT_TRUE(connection % 10 != 0 || same_picture(read.frame, on_host(picture.frame)));
    }
    ASSERT_FALSE(viewer.read());
  }
  EXPECT_EQ(viewer.last.index, 30 * 48 - 1);
  viewer.last = {};
  EXPECT_EQ(held().first, before.first);
  // A thread that has been joined may still be listed for a moment.
  EXPECT_LE(held().second, before.second + 4);
  EXPECT_EQ(ledger_bytes(), bytes);
}

FRAMEWELL_ON_EACH_DEVICE(Reconnect);

class Cameras : public VideoTest {};

TEST_F(Cameras, OverHttpMustAnswerOnceAndThenOutlastAnyReply) {
  std::atomic<int> requests = 0;
  const Server server([&](const std::string&) {
    const std::string file = clip("vp9.mkv");
    switch (requests++) {
      case 0:
      case 1:
        return Reply{"HTTP/1.1 503 Busy\r\n\r\n"};
      case 3:
        return Reply{"HTTP/1.1 401 Unauthorized\r\n\r\n"};
      case 4:
        return Reply{
            fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", file.size(), file)};
      default:
        return stream_reply("groups_h264_open.ts");
    }
  });
  const std::string url = "http://" + server.address();
  EXPECT_TRUE(fails(ErrorCode::unreadable_source, "5XX", [&] { open(url, eager()); }));
  SourceOptions options = eager();
  options.realtime = true;
  Viewer viewer(open(url, options));
  EXPECT_FALSE(viewer.read());
  viewer.read_to_failure();
  EXPECT_EQ(viewer.next_frame().index, 48);
  EXPECT_EQ(requests, 6);
}

TEST_F(Cameras, ThatArePolledForSnapshotsOutlastAFailure) {
  std::atomic<int> requests = 0;
  const Server server([&](const std::string&) {
    const std::string image = "P5 8 8 255 " + std::string(64, 'x');
    if (++requests == 4) return Reply{"HTTP/1.1 503 Busy\r\n\r\n"};
    return Reply{
        fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", image.size(), image)};
  });
  SourceOptions options = eager();
  options.realtime = options.loop = true;
  Viewer viewer(open("http://" + server.address() + "/snapshot.pgm", options));
  viewer.read_to_failure();
  EXPECT_EQ(viewer.next_frame().index, 2);
}

TEST_F(Cameras, ThatAreAbsentOpenAndWaitAsLongAsTheySay) {
  const Port closed;
  bool cancel = false;
  const auto source = open("rtsp://" + closed.address(), {.cancelled = [&] { return cancel; }});
  EXPECT_TRUE(source->info().live && source->info().reconnecting);
  const Deadline start = Clock::now();
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(
        fails(ErrorCode::unreadable_source, "port; trying again in ", [&] { source->read(); }));
  }
  EXPECT_GE(Clock::now() - start, 200ms);
  cancel = true;
  EXPECT_TRUE(fails(ErrorCode::cancelled, closed.address(), [&] { source->read(); }));
  EXPECT_FALSE(source->info().reconnecting);
  EXPECT_FALSE(source->read());
}

TEST_F(Cameras, WithABadUrlAreNotTriedAgain) {
  EXPECT_TRUE(fails(ErrorCode::unreadable_source, "check its form",
                    [&] { open("rtsp://127.0.0.1:99999/a"); }));
  EXPECT_TRUE(fails(ErrorCode::unreadable_source, "check its form", [&] { open("rtsp:///a"); }));
}

class Rtsp : public VideoTest {
 protected:
  void SetUp() override {
    FRAMEWELL_NEEDS_PROGRAM("mediamtx");
    FRAMEWELL_NEEDS_PROGRAM("ffmpeg");
  }

  /// Without the fixture's log, which is for one thread.
  Viewer view(const std::string& name, const SourceOptions& options) {
    return Viewer(open_source(server.url(name), options, device, {}));
  }

  RtspServer server;
};

TEST_F(Rtsp, OneCameraIsAbsentAndOneStallsWhileAnotherGoesOn) {
  server.start();
  const std::string fast = clip_file("groups_h264.mp4");
  const auto steady_camera = server.publish(fast, "steady");
  auto stalling_camera = server.publish(fast, "stalling");
  Viewer steady = view("steady", eager());
  Viewer stalling = view("stalling", eager(1s));
  Viewer absent = view("absent", eager());
  steady.next_frame();
  stalling.next_frame();
  const std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) ASSERT_TRUE(steady.read());
  });

  stalling_camera->freeze();
  EXPECT_TRUE(
      fails(ErrorCode::deadline_exceeded, "no video came within 1 s; check the camera", [&] {
        for (;;) stalling.last = stalling.source->read().value();
      }));
  EXPECT_TRUE(
      fails(ErrorCode::unreadable_source, "no such stream", [&] { absent.source->read(); }));

  stalling_camera = server.publish(fast, "stalling");
  const auto late_camera = server.publish(fast, "absent");
  const double stalled_at = stalling.last.time;
  EXPECT_GE(stalling.next_frame().time, stalled_at + 1);
  EXPECT_EQ(absent.next_frame().index, 0);
}

TEST_F(Rtsp, AServerComesLateAndComesBackWithAnotherCodecAndSize) {
  Viewer viewer = view("door", eager());
  Viewer mistyped(open("rtsp://viewer:hush@" + server.address() + "/door", eager()));
  EXPECT_FALSE(viewer.read());
  EXPECT_FALSE(mistyped.read());

  server.start();
  auto camera = server.publish(clip_file("h264_untagged.mp4"), "door");
  EXPECT_TRUE(shows_pattern(viewer.next_frame().frame, 0));
  EXPECT_EQ(viewer.source->info().name, "rtsp://viewer@" + server.address() + "/door");
  EXPECT_TRUE(fails(ErrorCode::unreadable_source, "password", [&] { mistyped.source->read(); }));
  EXPECT_FALSE(mistyped.source->read());
  const auto held = entries("/proc/self/fd");

  server.stop();
  viewer.read_to_failure();
  for (int i = 0; i < 20; ++i) EXPECT_FALSE(viewer.read());
  server.start();
  camera = server.publish(clip_file("groups_hevc.mkv"), "door");
  EXPECT_EQ(viewer.next_frame().frame.width(), 160);
  EXPECT_EQ(entries("/proc/self/fd"), held);
}

TEST_F(Rtsp, AReaderThatStopsSkipsWhatPiledUp) {
  server.start();
  const std::string file = clip_file("groups_h264.mp4");
  const std::vector<SourceFrame> pictures = read_all(file).frames;
  const auto place_of = [&](const SourceFrame& read) {
    return std::ranges::find_if(pictures,
                                [&](const SourceFrame& picture) {
                                  return same_planes(read.frame.view(), picture.frame.view());
                                }) -
           pictures.begin();
  };
  const auto camera = server.publish(file, "door");
  SourceOptions options = eager();
  options.max_lag = 300ms;
  Viewer viewer = view("door", options);
  const SourceFrame first = viewer.next_frame();
  std::this_thread::sleep_for(700ms);
  std::vector<SourceFrame> frames(12);
  for (SourceFrame& frame : frames) frame = viewer.read().value();
  EXPECT_GT(frames.back().index, first.index + 60);
  const auto start = place_of(first) - first.index;
  for (const SourceFrame& frame : frames) {
    EXPECT_TRUE(same_planes(frame.frame.view(), pictures[(start + frame.index) % 48].frame.view()));
  }
}

}  // namespace
}  // namespace framewell::test
