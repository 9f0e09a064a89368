#include "video/loopback.hpp"

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

namespace framewell::test {

Port::Port() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0) {
    throw std::runtime_error("no loopback port is free");
  }
  address_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

Port::~Port() { close(socket_); }

bool listens(const std::string& address) {
  const auto port = static_cast<std::uint16_t>(std::stoi(address.substr(address.find(':') + 1)));
  const sockaddr_in to{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  return connect(Port().socket(), reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0;
}

Server::Server(std::function<Reply(const std::string&)> answer) : answer_(std::move(answer)) {
  listen(port_.socket(), 8);
  thread_ = std::thread(&Server::serve, this);
}

Server::~Server() {
  shutdown(port_.socket(), SHUT_RDWR);
  thread_.join();
  for (const int client : stalled_) close(client);
}

void Server::serve() {
  for (int client = 0; (client = accept(port_.socket(), nullptr, nullptr)) >= 0;) {
    std::string request;
    std::array<char, 4096> buffer{};
    while (request.find("\r\n\r\n") == std::string::npos) {
      const ssize_t size = recv(client, buffer.data(), buffer.size(), 0);
      if (size <= 0) break;
      request.append(buffer.data(), size);
    }
    const Reply reply = answer_(request);
    send(client, reply.bytes.data(), reply.bytes.size(), MSG_NOSIGNAL);
    if (reply.then_stall) {
      stalled_.push_back(client);
    } else {
      close(client);
    }
  }
}

Process::Process(const std::string& command) {
  const std::string line = "exec " + command + " </dev/null >/dev/null 2>&1";
  id_ = fork();
  if (id_ < 0) throw std::runtime_error("cannot start " + command);
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(127);
  }
}

Process::~Process() {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::freeze() const { kill(id_, SIGSTOP); }

}  // namespace framewell::test
