#include "server/models/model_folder.hpp"

#include <algorithm>

#include "text/escape.hpp"

namespace framewell::server {
namespace {

bool is_plain_name(const std::string& name) {
  return !name.empty() && !name.starts_with('.') &&
         name.find_first_of("/\\") == std::string::npos && printable(name) == name;
}

bool leads_into(const std::filesystem::path& file, const std::filesystem::path& folder) {
  std::error_code ignored;
  const std::filesystem::path inner = canonical(file, ignored);
  const std::filesystem::path outer = canonical(folder, ignored);
  return !outer.empty() && std::ranges::mismatch(outer, inner).in1 == outer.end();
}

}  // namespace

std::optional<std::filesystem::path> model_file(const std::filesystem::path& folder,
                                                const std::string& name) {
  if (folder.empty() || !is_plain_name(name)) return std::nullopt;
  std::filesystem::path file = folder / (name + ".onnx");
  std::error_code ignored;
  if (!is_regular_file(file, ignored) || !leads_into(file, folder)) return std::nullopt;
  return file;
}

std::vector<std::string> model_names(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder, failure), end; entry != end;
       entry.increment(failure)) {
    std::string name = entry->path().stem().string();
    if (entry->path().extension() == ".onnx" && model_file(folder, name)) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

}  // namespace framewell::server
