#include <algorithm>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "video/sources.hpp"
#include "video/url.hpp"

namespace framewell::video {
namespace {

namespace fs = std::filesystem;

/// Sorts as a file manager does, 2 before 10 and in either case: each number gets its length first.
std::string natural_key(const std::string& name) {
  constexpr const char* digits = "0123456789";
  const std::string lower = lower_case(name);
  std::string key;
  for (std::size_t i = 0; i < lower.size();) {
    const std::size_t end = std::min(lower.find_first_not_of(digits, i), lower.size());
    if (end == i) {
      key += lower[i++];
      continue;
    }
    const std::size_t start = std::min(lower.find_first_not_of('0', i), end);
    key += fmt::format("{:03}{}", end - start, lower.substr(start, end - start));
    i = end;
  }
  return key;
}

std::vector<std::string> list_images(const fs::path& folder) {
  std::vector<std::pair<std::string, std::string>> keyed;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    // A broken link stays in, to be reported in its turn.
    std::error_code ignored;
    if (name.starts_with('.') || !named_as_image(name) || entry->is_directory(ignored) ||
        entry->is_other(ignored)) {
      continue;
    }
    keyed.emplace_back(natural_key(name), name);
  }
  if (error) {
    fail(ErrorCode::unreadable_source, "{}: cannot list it: {}", folder.string(), error.message());
  }
  std::sort(keyed.begin(), keyed.end());
  std::vector<std::string> names;
  names.reserve(keyed.size());
  for (auto& [key, name] : keyed) names.push_back(std::move(name));
  return names;
}

class FolderSource final : public Source {
 public:
  FolderSource(const fs::path& folder, SourceOptions options, Log log)
      : names_(list_images(folder)),
        info_{.name = folder.string(), .still = true, .frame_count = std::ssize(names_)},
        options_(std::move(options)),
        log_(std::move(log)) {
    if (names_.empty()) {
      fail(ErrorCode::unreadable_source,
           "{}: the folder holds no images; name videos and subfolders one by one", info_.name);
    }
  }

  std::optional<SourceFrame> read() override {
    if (next_ == info_.frame_count) return std::nullopt;
    const std::int64_t index = next_++;
    const std::string path = (fs::path(info_.name) / names_[index]).string();
    try {
      const auto image = open_stream({.location = path, .name = path}, options_, nullptr, log_);
      return SourceFrame{
          .frame = image->read().value().frame, .index = index, .file = names_[index]};
    } catch (const Error& error) {
      if (error.code() == ErrorCode::cancelled) next_ = info_.frame_count;
      throw;
    }
  }

  const SourceInfo& info() const noexcept override { return info_; }

 private:
  std::vector<std::string> names_;
  SourceInfo info_;
  SourceOptions options_;
  Log log_;
  std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_folder(const fs::path& folder, const SourceOptions& options,
                                    const Log& log) {
  return std::make_unique<FolderSource>(folder, options, log);
}

}  // namespace framewell::video
