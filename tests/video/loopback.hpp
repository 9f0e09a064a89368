#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace framewell::test {

/// Holds a loopback port, and refuses connections to it until something listens.
class Port {
 public:
  Port();
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  ~Port();

  int socket() const { return socket_; }
  const std::string& address() const { return address_; }

 private:
  int socket_;
  std::string address_;
};

/// Whether a Port's address takes connections.
bool listens(const std::string& address);

struct Reply {
  std::string bytes;
  bool then_stall = false;  ///< Keeps the connection open and silent.
};

/// Answers the first request of each connection.
class Server {
 public:
  explicit Server(std::function<Reply(const std::string& request)> answer);
  ~Server();

  const std::string& address() const { return port_.address(); }

 private:
  void serve();

  Port port_;
  std::function<Reply(const std::string&)> answer_;
  std::vector<int> stalled_;
  std::thread thread_;
};

/// A child process with its output dropped, killed with its owner.
class Process {
 public:
  explicit Process(const std::string& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Its sockets stay open.
  void freeze() const;

 private:
  pid_t id_;
};

}  // namespace framewell::test
