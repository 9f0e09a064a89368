#include <fmt/core.h>

#include <atomic>

#include "core/clock.hpp"
#include "core/os.hpp"
#include "video/ffmpeg.hpp"
#include "video/fixture.hpp"
#include "video/rtsp_server.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

Reply file_reply(const std::string& body) {
  return {fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body)};
}

Reply status_reply(const std::string& status_and_headers) {
  return {"HTTP/1.1 " + status_and_headers + "\r\nContent-Length: 0\r\n\r\n"};
}

/// Every password here holds "hush". These tests are of one connection.
class Network : public VideoTest {
 public:
  ~Network() override { EXPECT_THAT(whole_log, Not(HasSubstr("hush"))); }

 protected:
  Reading read_all(const std::string& source, SourceOptions options = {}) {
    options.reconnect = false;
    return VideoTest::read_all(source, options);
  }

  static void expect_error(const Reading& reading, ErrorCode code, const std::string& text) {
    ASSERT_THAT(reading.errors, SizeIs(1));
    EXPECT_EQ(reading.errors[0].code(), code);
    EXPECT_THAT(reading.errors[0].what(), testing::AllOf(HasSubstr(text), Not(HasSubstr("hush"))));
  }

  std::string jpeg() {
    write_image(path("a.jpg"), solid(64, 48, {10, 20, 30}));
    return os::read_file(path("a.jpg"), 1 << 20, ErrorCode::io);
  }

  /// As IP cameras send JPEGs.
  std::string camera_reply(int frames) {
    std::string bytes =
        "HTTP/1.1 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=edge\r\n\r\n";
    const std::string picture = jpeg();
    for (int i = 0; i < frames; ++i) {
      bytes += fmt::format("--edge\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n",
                           picture.size(), picture);
    }
    return bytes;
  }
};

TEST_F(Network, HttpWithAPasswordOfBareCharacters) {
  const Server server([](const std::string& request) {
    // user:hush@:/?# 1
    const bool known = request.find("Basic dXNlcjpodXNoQDovPyMgMQ==") != std::string::npos;
    return known ? file_reply(clip("h264_untagged.mp4"))
                 : status_reply("401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"a\"");
  });
  const Reading reading = read_all("http://user:hush@:/?# 1@" + server.address() + "/a.mp4");
  EXPECT_THAT(reading.errors, IsEmpty());
  EXPECT_EQ(reading.info.name, "http://user@" + server.address() + "/a.mp4");
  EXPECT_FALSE(reading.info.live || reading.info.still);
  ASSERT_THAT(reading.frames, SizeIs(5));
  EXPECT_TRUE(shows_pattern(reading.frames[4].frame, 4));

  expect_error(read_all("http://user:hush@" + server.address() + "/a.mp4"),
               ErrorCode::unreadable_source, "check the user name and password");
}

TEST_F(Network, ASnapshotIsAStillImage) {
  const Server server([&](const std::string&) { return file_reply(jpeg()); });
  for (const char* target : {"/snapshot.cgi?pwd=hush", "/front%20door.jpg", "/1?name=a.jpg"}) {
    const Reading reading = read_all("http://" + server.address() + target);
    EXPECT_TRUE(reading.info.still) << target;
    EXPECT_THAT(reading.frames, SizeIs(1)) << target;
  }
}

TEST_F(Network, ACameraThatHangsUpIsAnError) {
  const Server server([&](const std::string&) { return Reply{camera_reply(8)}; });
  const Reading reading = read_all("http://" + server.address() + "/video?user=a&pwd=hush");
  EXPECT_TRUE(reading.info.live);
  EXPECT_EQ(reading.info.frame_rate, 0);
  EXPECT_THAT(reading.frames, SizeIs(8));
  expect_error(reading, ErrorCode::io, "pwd=: the camera hung up after 8 frames");
}

TEST_F(Network, AFileOfUnstatedSizeIsNoCamera) {
  for (const char* name : {"h264_untagged.mp4", "vp9.mkv"}) {
    const std::string body = clip(name);
    for (const std::string& rest :
         {"\r\n" + body, fmt::format("Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n\r\n",
                                     body.size(), body)}) {
      const Server server([&](const std::string&) { return Reply{"HTTP/1.1 200 OK\r\n" + rest}; });
      const Reading reading = read_all("http://" + server.address() + "/" + name);
      EXPECT_FALSE(reading.info.live) << name;
      EXPECT_THAT(reading.frames, SizeIs(5)) << name;
      EXPECT_THAT(reading.errors, IsEmpty()) << name;
    }
  }
}

TEST_F(Network, ACameraThatStallsTimesOut) {
  const Server server([&](const std::string&) { return Reply{camera_reply(8), true}; });
  const Reading reading = read_all("http://" + server.address() + "/?token=hush", {.timeout = 1s});
  EXPECT_THAT(reading.frames, SizeIs(8));
  expect_error(reading, ErrorCode::deadline_exceeded, "no video came within 1 s");
}

TEST_F(Network, ACutDownloadIsAnError) {
  const Server server([](const std::string&) {
    Reply reply = file_reply(clip("h264_untagged.mp4"));
    reply.bytes.resize(reply.bytes.size() - 100);
    return reply;
  });
  const Reading reading = read_all("http://" + server.address() + "/a.mp4?sig=hush");
  EXPECT_THAT(reading.frames, Not(IsEmpty()));
  expect_error(reading, ErrorCode::io, "cut off");
}

TEST_F(Network, ARefusalSilenceAndCancellation) {
  const Port closed;
  std::atomic<bool> asked = false;
  const Server silent([&](const std::string&) {
    asked = true;
    return Reply{"", true};
  });
  for (const std::string start : {"http://user:hush@", "rtsp://user:hush@"}) {
    SCOPED_TRACE(start);
    asked = false;
    expect_error(read_all(start + silent.address(),
                          {.timeout = 1h, .cancelled = [&] { return asked.load(); }}),
                 ErrorCode::cancelled, "cancelled");
    expect_error(read_all(start + silent.address(), {.timeout = 200ms}),
                 ErrorCode::unreadable_source, "no video came within 0.2 s");
    expect_error(read_all(start + closed.address()), ErrorCode::unreadable_source, "refused");
  }
  expect_error(read_all("rtsp:/user:hush@" + closed.address()), ErrorCode::unreadable_source,
               "No such file");
}

TEST_F(Network, AServerWithoutVideo) {
  const Server server([](const std::string& request) {
    return request.starts_with("GET /login") ? file_reply("<html>Please log in</html>")
                                             : status_reply("404 Not Found");
  });
  const std::string root = "http://" + server.address();
  expect_error(read_all(root + "/login"), ErrorCode::unreadable_source, "sent no video");
  expect_error(read_all(root + "/a?key=hush"), ErrorCode::unreadable_source, "check the path");
}

TEST_F(Network, AFinishedHlsPlaylistIsNotLive) {
  if (av_find_input_format("hls") == nullptr) GTEST_SKIP() << "this FFmpeg has no such demuxer";
  const Server server([](const std::string& request) {
    return file_reply(request.starts_with("GET /a.ts")
                          ? clip("h264_resizing.ts")
                          : "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\na.ts\n#EXT-X-ENDLIST");
  });
  const Reading reading = read_all("http://" + server.address() + "/list.m3u8");
  EXPECT_FALSE(reading.info.live);
  EXPECT_THAT(reading.frames, SizeIs(20));
  EXPECT_THAT(reading.errors, IsEmpty());
}

TEST_F(Network, AServerCannotNameALocalFile) {
  const std::string local = "file:" + clip_file("h264_resizing.ts");
  const Server server([&](const std::string& request) {
    if (request.starts_with("GET /moved")) return status_reply("302 Found\r\nLocation: " + local);
    return file_reply("#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n" + local +
                      "\n#EXT-X-ENDLIST");
  });
  for (const char* target : {"/moved", "/list.m3u8"}) {
    const Reading reading = read_all("http://" + server.address() + target);
    EXPECT_THAT(reading.frames, IsEmpty());
    expect_error(reading, ErrorCode::unreadable_source, target);
  }
}

TEST_F(Network, RtspWithAPasswordAndAStall) {
  FRAMEWELL_NEEDS_PROGRAM("mediamtx");
  FRAMEWELL_NEEDS_PROGRAM("ffmpeg");
  RtspServer server;
  server.start();
  const std::string& address = server.address();
  const std::string url = server.url("door");
  const auto eventually = [](const std::function<bool()>& done) {
    const Deadline deadline = Clock::now() + 30s;
    while (Clock::now() < deadline) {
      if (done()) return true;
      std::this_thread::sleep_for(50ms);
    }
    return false;
  };
  EXPECT_TRUE(fails(ErrorCode::unreadable_source, "no such stream",
                    [&] { open(url, {.reconnect = false}); }));

  const auto camera = server.publish(clip_file("h264_709.mp4"), "door");
  std::unique_ptr<Source> source;
  ASSERT_TRUE(eventually([&] {
    return !fails(ErrorCode::unreadable_source, "",
                  [&] { source = open(url, {.timeout = 3s, .reconnect = false, .max_lag = 1h}); });
  }));
  ASSERT_TRUE(source);
  EXPECT_EQ(source->info().name, "rtsp://viewer@" + address + "/door");
  EXPECT_TRUE(source->info().live);
  std::vector<double> times;
  for (int i = 0; i < 10; ++i) {
    const SourceFrame read = source->read().value();
    EXPECT_TRUE(shows_pattern(read.frame, i % 5));
    times.push_back(read.time);
  }
  EXPECT_NEAR(times[9] - times[5], 0.4, 0.02);
  expect_error(read_all("rtsp://viewer:hush@" + address + "/door"), ErrorCode::unreadable_source,
               "check the user name and password");

  server.freeze();
  EXPECT_TRUE(fails(ErrorCode::deadline_exceeded, "no video came within 3 s", [&] {
    while (source->read()) continue;
  }));
  EXPECT_FALSE(source->read());
}

}  // namespace
}  // namespace framewell::test
