#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "server/http/router.hpp"

namespace framewell::server {

struct ListenerOptions {
  std::string address = "127.0.0.1";
  int port = 8000;  ///< 0 takes any that is free.
  std::string token;
  std::vector<std::string> host_names;  ///< That clients may call it, beside its addresses.
  int max_connections = 1024;
  int max_requests = 256;  ///< For inference, from their header to their answer's last byte.
  std::int64_t max_body_bytes = std::int64_t{64} << 20;
  std::int64_t body_memory = std::int64_t{1} << 30;  ///< For all inference requests together.
  /// For a client to send a header or a body, or to take an answer.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
};

/// The first three are of the present moment, and the others count from the start.
struct ListenerStats {
  std::int64_t connections = 0;
  std::int64_t requests = 0;    ///< See ListenerOptions::max_requests.
  std::int64_t body_bytes = 0;  ///< Idle buffers included.
  std::int64_t events_dropped = 0;
  std::map<int, std::int64_t> responses;  ///< By status.
};

/// Serves HTTP/1.1 within its limits, to the clients that Guard admits.
class Listener {
 public:
  /// Takes the port, or throws an Error that says why it cannot.
  explicit Listener(const ListenerOptions& options);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  /// Stops.
  ~Listener();

  void start(Router router);
  /// Takes no more connections, ends the event streams, and returns once every request that had
  /// begun is answered. A client has half of the patience for each step that it has left.
  void stop();

  /// As in "http://127.0.0.1:8000".
  std::string url() const;
  /// Those past the limit on connections also take one, while they are refused.
  int most_open_files() const;
  ListenerStats stats() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framewell::server
