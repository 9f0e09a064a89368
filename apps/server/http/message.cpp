#include "server/http/message.hpp"

#include <framewell/video.hpp>

namespace framewell::server {

std::optional<std::string_view> Request::header(const std::string& name) const {
  const auto found = headers.find(name);
  if (found == headers.end()) return std::nullopt;
  return found->second;
}

Response json_response(const Json& value, Status status) {
  return {.status = status, .type = "application/json", .body = value.line()};
}

Response error_response(const Refusal& refusal) {
  const Status status = refusal.status();
  Response response =
      json_response(Json::object({{"error", without_passwords(refusal.what())}}), status);
  if (status == Status::unauthorized) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == Status::too_many || status == Status::unavailable)
    response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace framewell::server
