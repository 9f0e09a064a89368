#include "video/rtsp_server.hpp"

#include <fmt/core.h>

#include "core/clock.hpp"

namespace framewell::test {

RtspServer::RtspServer() : address_(Port().address()) {}

void RtspServer::start() {
  using namespace std::chrono_literals;
  constexpr const char* settings = R"(
rtspAddress: {}
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
- {{user: any, permissions: [{{action: publish}}]}}
- {{user: viewer, pass: "hush@#1", permissions: [{{action: read}}]}}
paths: {{all_others: {{}}}}
)";
  process_.emplace("mediamtx " +
                   folder_.write("mediamtx.yml", fmt::format(settings, address_)).string());
  for (const Deadline end = Clock::now() + 30s; !listens(address_);) {
    if (Clock::now() > end) throw std::runtime_error("mediamtx does not start");
    std::this_thread::sleep_for(10ms);
  }
}

std::string RtspServer::url(const std::string& path) const {
  return fmt::format("rtsp://viewer:hush@#1@{}/{}", address_, path);
}

std::unique_ptr<Process> RtspServer::publish(const std::string& clip,
                                             const std::string& path) const {
  return std::make_unique<Process>(fmt::format(
      "ffmpeg -re -stream_loop -1 -i {} -c copy -rtsp_transport tcp -f rtsp rtsp://{}/{}", clip,
      address_, path));
}

}  // namespace framewell::test
