#include "backend/disk_cache.hpp"

#include <map>
#include <utility>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "core/shape.hpp"
#include "graph/fingerprint.hpp"

namespace framewell {
namespace {

constexpr std::size_t digest_size = 32;
constexpr std::int64_t largest_entry = std::int64_t{1} << 28;

std::string digest(const std::string& text) { return fingerprint(std::as_bytes(std::span(text))); }

/// Other processes may be at it too, so a file that has gone is no error.
void trim(const std::filesystem::path& folder, std::int64_t most_bytes) {
  namespace fs = std::filesystem;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> latest_first;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    // An entry, or the draft of one that a crash has left.
    const std::string stem = at->path().stem().string();
    if (stem.size() != digest_size ||
        stem.find_first_not_of("0123456789abcdef") != std::string::npos)
      continue;
    latest_first.emplace(at->last_write_time(error), at->path());
  }
  constexpr std::int64_t disk_block = 4096;
  for (const auto& [used, path] : latest_first) {
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) continue;
    most_bytes -= round_up(static_cast<std::int64_t>(size), disk_block);
    if (most_bytes < 0) fs::remove(path, error);
  }
}

}  // namespace

DiskCache::DiskCache(std::filesystem::path folder, std::string context, Log log,
                     std::int64_t most_bytes)
    : folder_(std::move(folder)),
      context_(std::move(context)),
      log_(std::move(log)),
      most_bytes_(most_bytes) {}

std::filesystem::path DiskCache::file_for(const std::string& key) const {
  return folder_ / digest(context_ + '\n' + key);
}

std::optional<std::string> DiskCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  try {
    const std::filesystem::path file = file_for(key);
    const std::string entry = os::read_file(file, largest_entry, ErrorCode::io);
    std::string value = entry.substr(std::min(digest_size, entry.size()));
    if (entry.starts_with(digest(context_ + key + value))) {
      std::error_code ignored;
      last_write_time(file, std::filesystem::file_time_type::clock::now(), ignored);
      return value;
    }
    log_.debug("the cache entry {} is damaged", file.string());
  } catch (const Error&) {
    // Absent or unreadable, which is a miss too.
  }
  return std::nullopt;
}

void DiskCache::store(const std::string& key, const std::string& value) {
  if (folder_.empty() || !writable_) return;
  if (!std::exchange(trimmed_, true)) trim(folder_, most_bytes_);
  try {
    os::replace_file(file_for(key), digest(context_ + key + value) + value);
  } catch (const Error& error) {
    writable_ = false;
    log_.warning("{}; the next load will compile the model again", error.what());
  }
}

}  // namespace framewell
