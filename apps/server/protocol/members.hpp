#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace framewell::server::protocol {

/// Reads a JSON object, and refuses a member of the wrong kind by its name. A null one is absent.
class Members {
 public:
  /// `subject` is for refusals, as "the input 'x'".
  Members(const nlohmann::json& object, std::string subject);

  const std::string& subject() const noexcept { return subject_; }
  const nlohmann::json& all() const noexcept { return object_; }

  /// These two give null for one that is absent.
  const nlohmann::json* find(const char* key) const;
  const nlohmann::json* array(const char* key) const;

  std::optional<std::string> text(const char* key) const;
  std::optional<bool> truth(const char* key) const;
  std::optional<std::uint64_t> count(const char* key) const;
  /// Empty without any.
  Members parameters() const;

  [[noreturn]] void refuse_absent(const char* key) const;
  [[noreturn]] void refuse_kind(const char* key, std::string_view kind) const;

 private:
  const nlohmann::json& object_;
  std::string subject_;
};

}  // namespace framewell::server::protocol
