#include "server/protocol/outline.hpp"

#include <nlohmann/json.hpp>

#include "server/http/refusal.hpp"
#include "text/escape.hpp"

namespace framewell::server::protocol {
namespace {

constexpr std::size_t longest_outline = 256 << 10;
constexpr int deepest_nesting = 16;
constexpr int depth_of_inputs = 3;  // The request, its list, and an input.

/// From a string's first quote to its last, or to the end.
std::size_t closing_quote(std::string_view json, std::size_t at) {
  for (++at; at < json.size() && json[at] != '"'; ++at) {
    if (json[at] == '\\') ++at;
  }
  return at;
}

}  // namespace

Outline::Outline(std::string_view json) : json_(json) {
  std::size_t kept = 0;  // What lies before this is in `text_`, or was cut.
  const auto keep_until = [&](std::size_t end) {
    if (text_.size() + end - kept > longest_outline) {
      refuse(Status::too_large, "the JSON is over {} KiB without its tensors' data",
             longest_outline >> 10);
    }
    text_ += json.substr(kept, end - kept);
    kept = end;
  };
  bool cutting = false;
  std::int64_t depth = 0;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '"') {
      at = closing_quote(json, at);
    } else if (c == '[' || c == '{') {
      if (c == '[' && depth == depth_of_inputs) {
        keep_until(at);
        cutting = true;
      }
      if (++depth > deepest_nesting) {
        refuse(Status::bad_request, "the JSON is nested over {} deep at byte {}", deepest_nesting,
               at);
      }
    } else if ((c == ']' || c == '}') && --depth == depth_of_inputs && cutting) {
      text_ += fmt::format("[{}{}", cuts_.size(), c);
      cuts_.push_back({json.substr(kept, at + 1 - kept), text_.size()});
      kept = at + 1;
      cutting = false;
    } else if (c == '\0') {  // The parser would take it for the end.
      refuse(Status::bad_request,
             "the body is not JSON: byte {} is NUL; binary data needs the header "
             "Inference-Header-Content-Length",
             at);
    }
  }
  if (cutting) refuse(Status::bad_request, "the JSON ends within the array at byte {}", kept);
  keep_until(json.size());
}

nlohmann::json Outline::parse() const {
  try {
    nlohmann::json value = nlohmann::json::parse(text_);
    if (!value.is_object()) refuse(Status::bad_request, "the body must be a JSON object");
    return value;
  } catch (const nlohmann::json::parse_error& error) {
    const std::size_t at = error.byte - 1;
    std::size_t in_json = at;
    for (const Cut& cut : cuts_) {
      if (cut.end_in_outline > at) break;
      in_json = cut.array.data() + cut.array.size() - json_.data() + at - cut.end_in_outline;
    }
    // Its line, its column and what it quotes are the outline's.
    std::string_view fault = error.what();
    fault.remove_prefix(fault.find(": ") + 2);
    refuse(Status::bad_request, "the body is not JSON at byte {}: {}", in_json,
           printable(fault.substr(0, fault.find("; last read"))));
  } catch (const nlohmann::json::out_of_range&) {
    refuse(Status::bad_request, "a number in the JSON is too large");
  }
}

std::string_view Outline::text_of(const nlohmann::json& array) const {
  return cuts_.at(array.at(0).get<std::size_t>()).array;
}

}  // namespace framewell::server::protocol
