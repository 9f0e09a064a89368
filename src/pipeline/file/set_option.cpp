#include <framewell/pipeline_file.hpp>

#include "core/fail.hpp"
#include "core/nearest.hpp"
#include "pipeline/file/keys.hpp"

namespace framewell {
namespace {

template <typename Target>
void set_by_name(typed::Keys<Target> keys, Target& target, std::string_view name,
                 std::string_view value) {
  std::vector<std::string> names;
  for (const typed::Key<Target>& key : keys) {
    if (key.name == name) return key.set(target, value);
    names.emplace_back(key.name);
  }
  fail(ErrorCode::invalid_argument, "there is no such option; {}", advice_for(name, names));
}

}  // namespace

void set_option(RuntimeOptions& runtime, std::string_view key, std::string_view value) {
  set_by_name(typed::runtime_keys(), runtime, key, value);
}

void set_option(HealthOptions& health, std::string_view key, std::string_view value) {
  set_by_name(typed::health_keys(), health, key, value);
}

void set_option(ModelOptions& model, std::string_view key, std::string_view value) {
  set_by_name(typed::model_keys(), model, key, value);
}

void set_option(SourceSpec& source, std::string_view key, std::string_view value) {
  set_by_name(typed::source_keys(), source, key, value);
}

void set_option(Correction& correction, std::string_view key, std::string_view value) {
  set_by_name(typed::correction_keys(), correction, key, value);
}

void set_option(RequestOptions& request, std::string_view key, std::string_view value) {
  set_by_name(typed::request_keys(), request, key, value);
}

void set_option(ClipRule& rule, std::string_view key, std::string_view value) {
  set_by_name(typed::clip_keys(), rule, key, value);
}

}  // namespace framewell
