#include "server/models/load_failure.hpp"

namespace framewell::server {
namespace {

void replace_each(std::string& text, const std::string& old_part, const std::string& new_part) {
  for (std::size_t at = 0; (at = text.find(old_part, at)) != std::string::npos;
       at += new_part.size()) {
    text.replace(at, old_part.size(), new_part);
  }
}

std::string without_folders(std::string message, const ModelSpec& spec) {
  for (const std::filesystem::path& file : {spec.path, spec.options.labels}) {
    if (file.empty()) continue;
    // Weights in other files are named by where the links lead.
    std::error_code ignored;
    const std::filesystem::path whole = absolute(file, ignored);
    for (const std::filesystem::path& folder :
         {whole.parent_path(), weakly_canonical(whole, ignored).parent_path(),
          weakly_canonical(whole.parent_path(), ignored)}) {
      if (folder.has_relative_path()) replace_each(message, (folder / "").string(), "");
    }
    replace_each(message, file.string(), file.filename().string());
  }
  return message;
}

}  // namespace

LoadFailure::LoadFailure(const Error& error, const ModelSpec& spec)
    : Error(error.code(), spec.origin + (spec.origin.empty() ? "" : ": ") + error.what()),
      refusal_(status_of(error.code()), without_folders(error.what(), spec)) {}

}  // namespace framewell::server
