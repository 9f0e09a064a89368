#include "server/cameras/new_camera.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <framewell/pipeline_file.hpp>

#include "server/cameras/locations.hpp"
#include "server/http/refusal.hpp"

namespace framewell::server {
namespace {

constexpr std::size_t most_camera_name_bytes = 256;

/// A pipeline file's keys that name no file, and set no memory aside.
constexpr std::array<std::string_view, 8> camera_settings{
    "weight", "max_fps", "frames", "realtime", "loop", "reconnect", "timeout", "cpu_decode"};

nlohmann::json camera_object(std::string_view body) {
  // The parser's own messages quote the text, which may be a password.
  try {
    nlohmann::json parsed = nlohmann::json::parse(body);
    if (parsed.is_object()) return parsed;
  } catch (const nlohmann::json::parse_error& error) {
    refuse(Status::bad_request, "the body is not JSON in UTF-8, at byte {}", error.byte);
  } catch (const nlohmann::json::out_of_range&) {
    refuse(Status::bad_request, "the body holds a number that is too large");
  }
  refuse(Status::bad_request, "the body must be an object, with 'name' and 'url'");
}

std::string camera_text(const std::string& key, const nlohmann::json& value) {
  if (!value.is_string() || value.get_ref<const std::string&>().empty()) {
    refuse(Status::bad_request, "'{}' must be a string that is not empty", key);
  }
  return value.get<std::string>();
}

void set_camera_option(SourceSpec& source, const std::string& key, const nlohmann::json& value) {
  if (std::ranges::find(camera_settings, key) == camera_settings.end()) {
    refuse(Status::bad_request, "a camera has no '{}'; it takes name, url, model, {}",
           less_password(key), fmt::join(camera_settings, ", "));
  }
  try {
    // No key takes empty text, so for any other type it says what it expects.
    set_option(source, key, value.is_number() || value.is_boolean() ? value.dump() : "");
  } catch (const Error& error) {
    refuse(Status::bad_request, "for '{}', {}", key, error.what());
  }
}

void check_camera_name(const std::string& name, const std::string& url) {
  if (name.size() > most_camera_name_bytes) {
    refuse(Status::bad_request, "'name' has {} bytes, and the limit is {}", name.size(),
           most_camera_name_bytes);
  }
  if (name == "." || name == ".." || name.find('\0') != std::string::npos) {
    refuse(Status::bad_request, "'name' cannot be . or .. or hold NUL, as no path could reach it");
  }
  const bool is_url = name.find("://") != std::string::npos;
  const bool is_hidden_part = name.find_first_of(":@=") != std::string::npos &&
                              url.find(name) != std::string::npos &&
                              less_password(url).find(name) == std::string::npos;
  if (is_hidden_part || (is_url && less_password(name) != name)) {
    refuse(Status::bad_request, "'name' holds a password, which every client would see");
  }
}

}  // namespace

NewCamera read_new_camera(std::string_view body, const SourceSpec& defaults,
                          const std::set<std::string>& schemes) {
  const nlohmann::json members = camera_object(body);
  for (const char* key : {"name", "url"}) {
    if (!members.contains(key)) refuse(Status::bad_request, "a camera needs '{}'", key);
  }
  NewCamera camera{.source = defaults};
  for (const auto& [key, value] : members.get_ref<const nlohmann::json::object_t&>()) {
    if (key == "name") {
      camera.source.name = camera_text(key, value);
    } else if (key == "url") {
      camera.source.location = camera_text(key, value);
    } else if (key == "model") {
      if (!value.is_null()) camera.model = camera_text(key, value);
    } else {
      set_camera_option(camera.source, key, value);
    }
  }
  check_camera_url(camera.source.location, schemes);
  check_camera_name(camera.source.name, camera.source.location);
  return camera;
}

}  // namespace framewell::server
