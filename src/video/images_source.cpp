#include <algorithm>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "video/lag.hpp"
#include "video/sources.hpp"
#include "video/url.hpp"
#include "video/wait.hpp"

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

/// A folder's images, or with one empty name the image at the address itself.
class ImagesSource final : public Source {
 public:
  ImagesSource(Address address, std::vector<std::string> names, SourceOptions options, Log log)
      : address_(std::move(address)),
        names_(std::move(names)),
        info_{.name = address_.name,
              .still = true,
              .live = options.realtime,
              .frame_rate = options.realtime || options.loop ? assumed_frame_rate : 0,
              .frame_count = options.loop ? 0 : std::ssize(names_)},
        options_(std::move(options)),
        log_(std::move(log)),
        gate_(options_.max_lag),
        end_(options_.loop ? INT64_MAX : info_.frame_count) {
    options_.realtime = options_.loop = false;
  }

  std::optional<SourceFrame> read() override {
    try {
      while (info_.live && next_ < end_ && !in_time()) {
        ++next_;
        ++skipped_;
      }
      if (next_ < end_) return show(next_++);
      info_.skipped_at_end = skipped_;
      return std::nullopt;
    } catch (const Error& error) {
      // Or a loop with no good image would give errors for ever.
      const bool all_failed = ++failures_ >= std::ssize(names_);
      if (all_failed || error.code() == ErrorCode::cancelled) end_ = next_;
      throw;
    }
  }

  const SourceInfo& info() const noexcept override { return info_; }

 private:
  /// Waits for the next image's turn.
  bool in_time() {
    if (!schedule_) {
      schedule_.emplace(Clock::now());
      return true;
    }
    const Deadline due = schedule_->advance(Seconds(1 / info_.frame_rate));
    if (!wait_until(due, options_.cancelled)) {
      fail(ErrorCode::cancelled, "{}: reading was cancelled", info_.name);
    }
    return gate_.admits(true, Clock::now() - due);
  }

  SourceFrame show(std::int64_t index) {
    const std::string& name = names_[index % std::ssize(names_)];
    Address address = address_;
    if (!name.empty()) address.name = address.location = fs::path(address_.location) / name;
    const std::unique_ptr<Source> image = open_stream(address, options_, nullptr, log_);
    SourceFrame frame = image->read().value();
    if (info_.conversion_loss.empty()) info_.conversion_loss = image->info().conversion_loss;
    frame.index = index;
    frame.time = info_.frame_rate > 0 ? static_cast<double>(index) / info_.frame_rate : 0;
    frame.file = name;
    frame.skipped = std::exchange(skipped_, 0);
    failures_ = 0;
    return frame;
  }

  Address address_;
  std::vector<std::string> names_;
  SourceInfo info_;
  SourceOptions options_;
  Log log_;
  std::optional<Schedule> schedule_;
  KeyGate gate_;
  std::int64_t next_ = 0;
  std::int64_t end_;
  std::int64_t skipped_ = 0;
  std::int64_t failures_ = 0;  ///< In a row.
};

}  // namespace

std::unique_ptr<Source> open_repeated_image(const Address& address, const SourceOptions& options,
                                            const Log& log) {
  return std::make_unique<ImagesSource>(address, std::vector<std::string>(1), options, log);
}

std::unique_ptr<Source> open_folder(const fs::path& folder, const SourceOptions& options,
                                    const Log& log) {
  std::vector<std::string> names = list_images(folder);
  if (names.empty()) {
    fail(ErrorCode::unreadable_source,
         "{}: the folder holds no images; name videos and subfolders one by one", folder.string());
  }
  return std::make_unique<ImagesSource>(Address{.location = folder, .name = folder},
                                        std::move(names), options, log);
}

}  // namespace framewell::video
