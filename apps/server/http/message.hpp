#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/http/refusal.hpp"
#include "text/json.hpp"

namespace framewell::server {

struct SharedBytes {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;

  std::string_view text() const noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
};

struct Request {
  std::string method;
  std::vector<std::string> path;                  ///< Its segments, decoded.
  std::multimap<std::string, std::string> query;  ///< Decoded.
  std::map<std::string, std::string> headers;     ///< By their names in lower case.
  std::map<std::string, std::string> captured;    ///< What a route's {NAME} matched.
  /// Without any Content-Encoding. Its end is aligned for any type, and it counts against the
  /// server's memory for requests while it has an owner.
  SharedBytes body;

  std::optional<std::string_view> header(const std::string& name) const;
};

struct Response {
  Status status = Status::ok;
  std::string type;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  std::vector<SharedBytes> tail;  ///< Follows the body, and is not copied.
};

Response json_response(const Json& value, Status status = Status::ok);
Response error_response(const Refusal& refusal);

}  // namespace framewell::server
