#pragma once

#include <framewell/pack_file.hpp>

#include "cli/io/console.hpp"
#include "cli/pack/batch.hpp"

namespace framewell::cli {

/// Keeps a 64-bit hash of each item, as the input may be a pipe that cannot be read again.
class Verifier {
 public:
  void note(const Batch& batch);
  /// Throws ErrorCode::io unless the file holds just what was noted.
  void check(PackReader reader, std::int64_t room, Console& console) const;

 private:
  std::vector<std::uint64_t> hashes_;
};

}  // namespace framewell::cli
