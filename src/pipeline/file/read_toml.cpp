#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "core/fail.hpp"
#include "heads/labels.hpp"
#include "pipeline/file/entry.hpp"

namespace framewell::typed {
namespace {

constexpr std::int64_t most_file_bytes = 1 << 20;
/// No key lies deeper, and the bound keeps this recursion short.
constexpr int deepest = 8;

Entry entry_of(const toml::node& node, std::string_view key, const toml::source_position& start,
               const std::filesystem::path& file, int depth) {
  Entry entry{.key = std::string(key), .file = &file, .line = static_cast<int>(start.line)};
  if (depth > deepest) entry.refuse("tables and lists are nested too deeply");
  if (const toml::table* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> members;
    for (const auto& [name, member] : *table) members.emplace_back(&name, &member);
    std::sort(members.begin(), members.end(), [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [name, member] : members) {
      entry.items.push_back(entry_of(*member, name->str(), name->source().begin, file, depth + 1));
    }
  } else if (const toml::array* list = node.as_array()) {
    entry.kind = Entry::Kind::list;
    for (const toml::node& item : *list) {
      entry.items.push_back(entry_of(item, key, item.source().begin, file, depth + 1));
    }
  } else if (const auto* text = node.as_string()) {
    entry.kind = Entry::Kind::text;
    entry.value = text->get();
  } else if (const auto* truth = node.as_boolean()) {
    entry.kind = Entry::Kind::truth;
    entry.value = truth->get() ? "true" : "false";
  } else if (node.is_number()) {
    entry.kind = Entry::Kind::number;
    entry.value = node.is_integer() ? std::to_string(node.as_integer()->get())
                                    : fmt::format("{}", node.as_floating_point()->get());
  } else {
    entry.kind = Entry::Kind::date;
    entry.value = "a date or time";
  }
  return entry;
}

std::string line_of(const std::string& text, unsigned number) {
  std::istringstream lines(text);
  std::string line;
  for (unsigned index = 0; index < number && std::getline(lines, line); ++index) {
  }
  return line;
}

/// The parser's account quotes what it saw, which on a line with a URL may be part of a password.
std::string explain(const std::string& line, std::string_view account) {
  const auto holds = [&](std::string_view part) { return line.find(part) != std::string::npos; };
  const auto says = [&](std::string_view part) { return account.find(part) != account.npos; };
  if (says("redefine")) return "this key or table is given twice";
  if (line.starts_with("```")) return "this is a code fence, not TOML; remove it and its twin";
  if (holds("“") || holds("‘")) return "TOML takes only \"straight\" quotes";
  if (says("\\u00A0")) return "this line holds a no-break space; type an ordinary one";
  if (says("after '\\r'"))
    return "lines end in a bare carriage return; save it with Unix or Windows line ends";
  if (holds("://") || shown(line) != line) {
    return "this line is not valid TOML; write a URL in single quotes, as in door = 'rtsp://cam/1'";
  }
  std::string why(account.substr(account.starts_with("Error while ") ? account.find(": ") + 2 : 0));
  if (holds("\\") && says("string")) return why + "; put text with a backslash in 'single quotes'";
  const bool bare = holds("=") && !holds("\"") && !holds("'");
  return bare ? why + "; a value is a number, true, false, a [list] or \"text in quotes\"" : why;
}

}  // namespace

Entry read_toml(const std::filesystem::path& file) {
  const std::string text = heads::read_text(file, "pipeline", most_file_bytes);
  try {
    return entry_of(toml::parse(text), "", {1, 1}, file, 0);
  } catch (const toml::parse_error& error) {
    const unsigned line = error.source().begin.line;
    fail(ErrorCode::invalid_argument, "{}:{}: {}", file.string(), line,
         explain(line_of(text, line), error.description()));
  }
}

}  // namespace framewell::typed
