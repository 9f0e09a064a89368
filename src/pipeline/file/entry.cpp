#include "pipeline/file/entry.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "video/url.hpp"

namespace framewell::typed {
namespace {

std::string quoted_value(const Entry& entry) {
  switch (entry.kind) {
    case Entry::Kind::text:
      return fmt::format("\"{:.200}\"", shown(entry.value));
    case Entry::Kind::list:
      return "[...]";
    case Entry::Kind::table:
      return "{...}";
    default:
      return entry.value;
  }
}

std::string with_commas(const Entry& entry) {
  if (entry.kind != Entry::Kind::list) return entry.value;
  std::string text;
  for (const Entry& item : entry.items) {
    text += (&item == entry.items.data() ? "" : ",") + with_commas(item);
  }
  return text;
}

}  // namespace

std::string shown(std::string_view text) { return video::url_name(text); }

std::string Entry::place() const { return fmt::format("{}:{}", file->string(), line); }

void Entry::refuse(std::string_view why, ErrorCode code) const {
  fail(code, "{}: {}", place(), why);
}

void Entry::refuse_value(std::string_view why, ErrorCode code) const {
  refuse(fmt::format("{} = {}: {}", shown(key), quoted_value(*this), why), code);
}

void Entry::give_to(const std::function<void(std::string_view)>& parse, bool join_lists) const {
  try {
    // A list or table where none belongs has no text, so the parser says what it expects.
    parse(join_lists ? with_commas(*this) : value);
  } catch (const Error& error) {
    refuse_value(error.what(), error.code());
  }
}

const Entry* Entry::find(std::string_view name) const {
  if (kind != Kind::table) return nullptr;
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const Entry& item) { return item.key == name; });
  return found == items.end() ? nullptr : &*found;
}

std::vector<const Entry*> Entry::each() const {
  if (kind != Kind::list) return {this};
  // It would mean all where people mean none.
  if (items.empty()) refuse_value("the list is empty; fill it, or leave the key out");
  std::vector<const Entry*> all;
  all.reserve(items.size());
  for (const Entry& item : items) all.push_back(&item);
  return all;
}

const std::string& Entry::secret_text() const {
  if (kind != Kind::text) refuse_value("expected text in quotes");
  if (value.empty()) refuse_value("it cannot be empty");
  if (std::any_of(value.begin(), value.end(), [](unsigned char letter) { return letter < ' '; })) {
    refuse(fmt::format("{} holds a control character; put text with a backslash in 'single quotes'",
                       shown(key)));
  }
  return value;
}

const std::string& Entry::text() const {
  if (shown(secret_text()) != value) refuse_value("only a source's location can be a URL");
  return value;
}

std::filesystem::path Entry::path() const { return file->parent_path() / text(); }

}  // namespace framewell::typed
