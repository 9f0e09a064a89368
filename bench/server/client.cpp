#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include <fmt/format.h>

#include <framewell/health.hpp>

#include "load.hpp"

namespace {

using Clock = std::chrono::steady_clock;

constexpr int top_k = 5;

struct Answer {
  int status = 0;  ///< 0 if none came.
  std::array<float, request_frames> best{};
};

std::string request_for(const std::string& model) {
  const std::vector<std::uint8_t> pixels = request_pixels();
  const std::string json =
      fmt::format(R"({{"inputs":[{{"name":"frames","datatype":"UINT8","shape":[{0},{1},{1},3],)"
                  R"("parameters":{{"binary_data_size":{2}}}}}],"outputs":[{{"name":"scores"}},)"
                  R"({{"name":"classes"}}],"parameters":{{"binary_data_output":true}}}})",
                  request_frames, frame_side, pixels.size());
  return fmt::format(
             "POST /v2/models/{}/infer HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n"
             "Inference-Header-Content-Length: {}\r\n\r\n{}",
             model, json.size() + pixels.size(), json.size(), json)
      .append(pixels.begin(), pixels.end());
}

/// A blocking client that connects again when the server tells it to.
class Client {
 public:
  explicit Client(int port) : port_(port) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { hang_up(); }

  Answer ask(std::string_view request) {
    Answer answer;
    std::string text;
    if (dial() && send(socket_, request.data(), request.size(), 0) == std::ssize(request))
      answer = receive(text);
    if (answer.status == 0 || text.find("Connection: close") != std::string::npos) hang_up();
    return answer;
  }

 private:
  bool dial() {
    if (socket_ >= 0) return true;
    socket_ = socket(AF_INET, SOCK_STREAM, 0);
    const timeval patience{.tv_sec = 30};
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
      setsockopt(socket_, SOL_SOCKET, option, &patience, sizeof patience);
    const sockaddr_in address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}};
    return connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  }

  void hang_up() {
    if (socket_ >= 0) close(socket_);
    socket_ = -1;
  }

  Answer receive(std::string& text) const {
    const auto field = [&text](const std::string& name) {
      return std::stoul(text.substr(text.find('\n' + name + ": ") + name.size() + 3));
    };
    std::size_t header = 0;
    while (header == 0 || text.size() < header + field("Content-Length")) {
      std::array<char, 4096> part{};
      const ssize_t count = recv(socket_, part.data(), part.size(), 0);
      if (count <= 0) return {};
      text.append(part.data(), count);
      if (const auto end = text.find("\r\n\r\n"); end != std::string::npos) header = end + 4;
    }
    Answer answer{std::stoi(text.substr(text.find(' '), 4))};
    if (answer.status != 200) return answer;
    const std::size_t scores = header + field("Inference-Header-Content-Length");
    for (int frame = 0; frame < request_frames; ++frame)
      std::memcpy(&answer.best[frame], &text.at(scores + frame * top_k * 4), 4);
    return answer;
  }

  int port_;
  int socket_ = -1;
};

class Tally {
 public:
  void add(const Answer& answer, Clock::duration wait) {
    const std::lock_guard lock(mutex_);
    ++statuses_[answer.status];
    const bool answered = answer.status == 200;
    (answered ? answers_ : refusals_).add(std::chrono::duration<double, std::milli>(wait).count());
    for (int frame = 0; answered && frame < request_frames; ++frame)
      scores_[frame].insert(answer.best[frame]);
  }

  std::string json(double seconds) const {
    std::vector<std::string> counts;
    counts.reserve(statuses_.size());
    for (const auto& [status, count] : statuses_)
      counts.push_back(fmt::format(R"("{}":{})", status, count));
    return fmt::format(
        R"({{"frames_per_second":{:.0f},"statuses":{{{}}},"p50_ms":{:.2f},"p99_ms":{:.2f},)"
        R"("refusal_p99_ms":{:.2f},"scores":{}}})",
        static_cast<double>(answers_.count() * request_frames) / seconds, fmt::join(counts, ","),
        answers_.percentile(0.5), answers_.percentile(0.99), refusals_.percentile(0.99),
        scores_json(scores_));
  }

 private:
  std::mutex mutex_;
  std::map<int, std::int64_t> statuses_;
  framewell::Histogram answers_;
  framewell::Histogram refusals_;
  SeenScores scores_;
};

}  // namespace

std::string run_client(int port, const std::string& model, int connections, double seconds) {
  const std::string request = request_for(model);
  Tally tally;
  const Clock::time_point start = Clock::now();
  const auto elapsed = [start] {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  std::vector<std::jthread> threads(connections);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      Client client(port);
      do {
        const Clock::time_point sent = Clock::now();
        const Answer answer = client.ask(request);
        tally.add(answer, Clock::now() - sent);
      } while (elapsed() < seconds);
    });
  }
  threads.clear();
  return tally.json(elapsed());
}
