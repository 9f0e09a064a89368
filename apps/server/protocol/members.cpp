#include "server/protocol/members.hpp"

#include <nlohmann/json.hpp>

#include "server/http/refusal.hpp"

namespace framewell::server::protocol {

Members::Members(const nlohmann::json& object, std::string subject)
    : object_(object), subject_(std::move(subject)) {
  if (!object.is_object()) refuse(Status::bad_request, "{} must be a JSON object", subject_);
}

const nlohmann::json* Members::find(const char* key) const {
  const auto found = object_.find(key);
  return found == object_.end() || found->is_null() ? nullptr : &*found;
}

const nlohmann::json* Members::array(const char* key) const {
  const nlohmann::json* value = find(key);
  if (value != nullptr && !value->is_array()) refuse_kind(key, "an array");
  return value;
}

std::optional<std::string> Members::text(const char* key) const {
  const nlohmann::json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string()) refuse_kind(key, "a string");
  return value->get<std::string>();
}

std::optional<bool> Members::truth(const char* key) const {
  const nlohmann::json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_boolean()) refuse_kind(key, "true or false");
  return value->get<bool>();
}

std::optional<std::uint64_t> Members::count(const char* key) const {
  const nlohmann::json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_number_unsigned()) refuse_kind(key, "a whole number from 0 to 2^64-1");
  return value->get<std::uint64_t>();
}

Members Members::parameters() const {
  static const nlohmann::json none = nlohmann::json::object();
  const nlohmann::json* value = find("parameters");
  return {value != nullptr ? *value : none, "the parameters of " + subject_};
}

void Members::refuse_absent(const char* key) const {
  refuse(Status::bad_request, "{} has no '{}'", subject_, key);
}

void Members::refuse_kind(const char* key, std::string_view kind) const {
  refuse(Status::bad_request, "'{}' in {} must be {}", key, subject_, kind);
}

}  // namespace framewell::server::protocol
