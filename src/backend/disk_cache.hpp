#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/log.hpp"

namespace framewell {

/// Keeps what is slow to compile, as one file for each key. Threads and processes may share a
/// folder. It only saves time: a damaged entry is a miss, and a failed write is a log line.
class DiskCache {
 public:
  /// An empty folder turns it off. `context` is whatever else the values depend on.
  /// Before its first write, it cuts the folder down to `most_bytes` of the entries used last.
  DiskCache(std::filesystem::path folder, std::string context, Log log,
            std::int64_t most_bytes = std::int64_t{2} << 30);

  std::optional<std::string> find(const std::string& key) const;
  /// For one thread at a time. After a failure it stores nothing more.
  void store(const std::string& key, const std::string& value);

 private:
  std::filesystem::path file_for(const std::string& key) const;

  std::filesystem::path folder_;
  std::string context_;
  Log log_;
  std::int64_t most_bytes_;
  bool trimmed_ = false;
  bool writable_ = true;
};

}  // namespace framewell
