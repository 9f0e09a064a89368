#include "backend/disk_cache.hpp"

#include <xxhash.h>

#include "core/fail.hpp"
#include "core/os.hpp"

namespace framewell {
namespace {

constexpr std::size_t digest_size = 32;
constexpr std::int64_t largest_entry = std::int64_t{1} << 28;

std::string digest(const std::string& text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

DiskCache::DiskCache(std::filesystem::path folder, std::string context, Log log)
    : folder_(std::move(folder)), context_(std::move(context)), log_(std::move(log)) {}

std::filesystem::path DiskCache::file_for(const std::string& key) const {
  return folder_ / digest(context_ + '\n' + key);
}

std::optional<std::string> DiskCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  try {
    const std::string entry = os::read_file(file_for(key), largest_entry, ErrorCode::io);
    std::string value = entry.substr(std::min(digest_size, entry.size()));
    if (entry.starts_with(digest(context_ + key + value))) return value;
    log_.debug("the cache entry {} is damaged", file_for(key).string());
  } catch (const Error&) {
    // Absent or unreadable, which is a miss too.
  }
  return std::nullopt;
}

void DiskCache::store(const std::string& key, const std::string& value) {
  if (folder_.empty() || !writable_) return;
  try {
    os::replace_file(file_for(key), digest(context_ + key + value) + value);
  } catch (const Error& error) {
    writable_ = false;
    log_.warning("{}; the next load will compile the model again", error.what());
  }
}

}  // namespace framewell
