#pragma once

#include <mutex>
#include <set>
#include <string>

#include "backend/disk_cache.hpp"
#include "engine/model.hpp"

namespace framewell {

/// Which of a model's nodes run in float32 though float16 was asked for.
struct Widening {
  std::set<std::string> nodes;
  bool whole = false;  ///< All of them, and `nodes` lists them.
  int rounds = 0;      ///< How often it has grown.
};

Compilation widened(Compilation compilation, const Widening& widening);

/// A model's widening, for all its shapes. It only grows, and the disk cache keeps it under the
/// model's content and its frames' scaling, so that the next load starts from it. Safe from any
/// thread.
class Findings {
 public:
  Findings(const Model& model, const ModelOptions& options, const Log& log);

  Widening current() const;
  /// In the order of their names.
  std::vector<std::string> layers() const;
  /// One that is not `lasting` stays out of the disk cache, as does all that follows it.
  void add(const std::set<std::string>& nodes, bool whole, bool lasting);

 private:
  mutable std::mutex mutex_;
  DiskCache cache_;
  std::string key_;
  Widening widening_;
  bool lasting_ = true;
};

}  // namespace framewell
