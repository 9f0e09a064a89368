#pragma once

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
  DiskCache(std::filesystem::path folder, std::string context, Log log);

  std::optional<std::string> find(const std::string& key) const;
  /// For one thread at a time. After a failure it stores nothing more.
  void store(const std::string& key, const std::string& value);

 private:
  std::filesystem::path file_for(const std::string& key) const;

  std::filesystem::path folder_;
  std::string context_;
  Log log_;
  bool writable_ = true;
};

}  // namespace framewell
