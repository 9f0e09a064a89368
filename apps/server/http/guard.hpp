#pragma once

#include <string>
#include <vector>

#include "server/http/message.hpp"

namespace framewell::server {

/// Decides from a request's header whether it may be served. Each check throws a Refusal.
class Guard {
 public:
  /// Addresses, "localhost" and this machine's name need not be among the `host_names`.
  Guard(std::string token, std::vector<std::string> host_names);

  /// Keeps out other sites' pages, which a browser lets reach even loopback.
  void check_sender(const Request& request) const;
  void check_token(const Request& request) const;

 private:
  bool is_own(std::string_view host) const;

  std::string token_;
  std::vector<std::string> host_names_;
};

}  // namespace framewell::server
