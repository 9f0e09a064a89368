#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>

#include <fmt/core.h>

#include "server/http/listener.hpp"

namespace framewell::server::wire_test {

struct Heard {
  int status = 0;  ///< 0 if the connection ended first.
  std::string header;
  std::string body;
};

/// Says just what it is told, on one connection to a listener.
class Client {
 public:
  explicit Client(const Listener& listener) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const std::string url = listener.url();
    const sockaddr_in address{
        AF_INET, htons(std::stoi(url.substr(url.rfind(':') + 1))), {htonl(INADDR_LOOPBACK)}};
    // Only so that a hang fails.
    const timeval patience{.tv_sec = 60};
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
      setsockopt(socket_, SOL_SOCKET, option, &patience, sizeof patience);
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw std::runtime_error("the connection was refused");
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { close(socket_); }

  bool say(std::string_view text) const {
    return send(socket_, text.data(), text.size(), MSG_NOSIGNAL) == std::ssize(text);
  }
  void say_no_more() const { shutdown(socket_, SHUT_WR); }

  /// With the mark, or without it all until the connection ends.
  std::string hear_until(std::string_view mark) {
    std::size_t from = 0;
    while (unread_.find(mark, from) == std::string::npos) {
      from = unread_.size() - std::min(unread_.size(), mark.size());
      if (!receive()) return std::exchange(unread_, {});
    }
    return take(unread_.find(mark, from) + mark.size());
  }

  Heard hear_header() {
    const std::string header = hear_until("\r\n\r\n");
    return {header.empty() ? 0 : std::stoi(header.substr(9, 3)), header};
  }

  Heard hear() {
    Heard heard = hear_header();
    if (heard.status == 0) return heard;
    constexpr std::string_view field = "Content-Length: ";
    const auto size = std::stoul(heard.header.substr(heard.header.find(field) + field.size()));
    while (unread_.size() < size && receive()) {
    }
    heard.body = take(size);
    return heard;
  }

  Heard ask(std::string_view request) { return say(request) ? hear() : Heard(); }

 private:
  bool receive() {
    std::array<char, 1 << 16> part{};
    const ssize_t count = recv(socket_, part.data(), part.size(), 0);
    if (count < 0 && errno == EAGAIN) throw std::runtime_error("the server is silent");
    if (count > 0) unread_.append(part.data(), count);
    return count > 0;
  }

  std::string take(std::size_t size) {
    std::string text = unread_.substr(0, size);
    unread_.erase(0, size);
    return text;
  }

  int socket_;
  std::string unread_;
};

/// Each of `fields` ends its own line.
inline std::string get(std::string_view target, std::string_view fields = "") {
  return fmt::format("GET {} HTTP/1.1\r\nHost: localhost\r\n{}\r\n", target, fields);
}

inline std::string post_header(std::string_view target, std::string_view fields) {
  return fmt::format("POST {} HTTP/1.1\r\nHost: localhost\r\n{}\r\n", target, fields);
}

inline std::string post(std::string_view target, const std::string& body,
                        std::string_view fields = "") {
  return post_header(target, fmt::format("{}Content-Length: {}\r\n", fields, body.size())) + body;
}

template <typename Condition>
bool comes_about(const Condition& condition) {
  for (int tries = 0; tries < 30'000 && !condition(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return condition();
}

}  // namespace framewell::server::wire_test
