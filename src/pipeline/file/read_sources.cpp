#include <map>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "pipeline/file/sections.hpp"
#include "pipeline/file/table.hpp"
#include "pipeline/file/values.hpp"
#include "video/url.hpp"

namespace framewell::typed {
namespace {

Table source_table(std::string title, SourceSpec& source) {
  Table table(std::move(title));
  table.values(source_keys(), source).values(correction_keys(), source.correction);
  return table;
}

std::string location_of(const Entry& entry) {
  const std::string& text = entry.secret_text();
  if (const std::string scheme = video::scheme_of(text); !scheme.empty()) {
    try {
      choice(scheme, {"rtsp", "rtsps", "http", "https"});
    } catch (const Error& error) {
      entry.refuse_value(fmt::format("for the URL's scheme, {}", error.what()));
    }
    return text;
  }
  const std::filesystem::path path = entry.file->parent_path() / text;
  std::error_code ignored;
  // Behind a folder's name, its password would no longer be known for one.
  if (shown(text) != text && !std::filesystem::exists(path, ignored)) {
    entry.refuse_value("a camera's URL begins with rtsp://, rtsps://, http:// or https://");
  }
  return path;
}

SourceSpec read_source(const Entry& entry, bool has_name, const SourceSpec& defaults) {
  SourceSpec source = defaults;
  const auto locate = [&](const Entry& location) {
    source.location = location_of(location);
    if (!has_name) source.name = shown(location.value);
  };
  source.origin = entry.place();
  if (has_name) source.name = entry.key;
  if (entry.kind != Entry::Kind::table) {
    locate(entry);
  } else {
    bool fed = false;
    source_table(has_name ? fmt::format("[sources.{}]", entry.key) : "[[sources]]", source)
        .entry("location", locate)
        .value("feed", [&](std::string_view text) { fed = truth(text); })
        .read(entry);
    if (fed && (!has_name || !source.location.empty())) {
      entry.refuse("a source with feed = true has a name and no location");
    }
    if (!fed && source.location.empty())
      entry.refuse("this source needs a location = \"PATH or URL\"");
  }
  const Correction& correction = source.correction;
  if (correction.lens && (correction.lens->fx == 0 || correction.width == 0)) {
    entry.refuse("a lens needs camera = [fx, fy, cx, cy] and calibrated = \"WxH\"");
  }
  // The defaults may hold these for other sources.
  if (correction.aspect != defaults.correction.aspect && !correction.perspective)
    entry.refuse("aspect needs a perspective");
  if (correction.width != defaults.correction.width && correction.empty())
    entry.refuse("calibrated needs a lens or a perspective");
  return source;
}

}  // namespace

SourceSpec read_source_defaults(const Entry& section) {
  SourceSpec defaults;
  source_table("[source_defaults]", defaults).read(section);
  return defaults;
}

std::vector<SourceSpec> read_sources(const Entry& section, const SourceSpec& defaults) {
  const bool have_names = section.kind != Entry::Kind::list;
  const std::vector<Entry>& entries = have_names ? members_of(section) : section.items;
  if (std::ssize(entries) > limits::sources) {
    section.refuse(
        fmt::format("there are {} sources, and the limit is {}", entries.size(), limits::sources),
        ErrorCode::limit_exceeded);
  }
  std::vector<SourceSpec> sources;
  std::map<std::string, int> lines;
  for (const Entry& entry : entries) {
    const SourceSpec& source = sources.emplace_back(read_source(entry, have_names, defaults));
    if (const auto [first, is_new] = lines.emplace(source.name, entry.line); !is_new) {
      entry.refuse(
          fmt::format("the source '{}' is already on line {}; to read it twice, give each a name "
                      "under [sources]",
                      source.name, first->second));
    }
  }
  return sources;
}

}  // namespace framewell::typed
