#include "pipeline/file/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/nearest.hpp"

namespace framewell::typed {
namespace {

template <typename Target>
bool has_key(Keys<Target> keys, std::string_view name) {
  return std::any_of(keys.begin(), keys.end(), [&](const auto& key) { return key.name == name; });
}

/// For a key that is right, but in the wrong table.
std::string_view home_of(std::string_view key) {
  if (has_key(runtime_keys(), key)) return "under [runtime]";
  if (has_key(health_keys(), key)) return "under [health]";
  if (has_key(model_keys(), key) || key == "labels") return "under [models.NAME]";
  if (has_key(source_keys(), key) || has_key(correction_keys(), key)) {
    return "under [sources.NAME] or [source_defaults]";
  }
  if (has_key(request_keys(), key) || key == "classes") return "under [stages.NAME]";
  if (has_key(track_keys(), key)) return "under [stages.NAME.track]";
  if (has_key(clip_keys(), key) || key == "folder") return "under [clips.NAME]";
  if (key == "name") return "in the heading, as in [sources.door]";
  return key == "version" || key == "sources" ? "above the first heading" : "";
}

/// For words that are no slip of the finger.
std::string_view meaning_of(std::string_view key, const std::vector<std::string>& keys) {
  if (key != "url" && key != "uri" && key != "file" && key != "path") return key;
  for (const std::string_view meant : {"location", "path"}) {
    if (std::find(keys.begin(), keys.end(), meant) != keys.end()) return meant;
  }
  return key;
}

}  // namespace

Table& Table::entry(std::string_view key, Reader read) {
  keys_.emplace_back(key);
  readers_.push_back(std::move(read));
  return *this;
}

Table& Table::value(std::string_view key, Setter set, Form form) {
  return entry(key, [set = std::move(set), form](const Entry& given) {
    for (const Entry* item : form == Form::several ? given.each() : std::vector{&given}) {
      item->give_to(set, form == Form::numbers);
    }
  });
}

void Table::read(const Entry& table) const {
  if (table.kind != Entry::Kind::table) {
    table.refuse_value(fmt::format("expected keys under the heading {}", title_));
  }
  for (const Entry& item : table.items) {
    if (std::find(keys_.begin(), keys_.end(), item.key) != keys_.end()) continue;
    const std::string_view home = home_of(item.key);
    item.refuse(fmt::format("{} has no key '{:.200}'; {}", title_, shown(item.key),
                            home.empty() ? advice_for(meaning_of(item.key, keys_), keys_)
                                         : fmt::format("it goes {}", home)));
  }
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    if (const Entry* item = table.find(keys_[index])) readers_[index](*item);
  }
}

}  // namespace framewell::typed
