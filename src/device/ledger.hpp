#pragma once

#include <cstdint>
#include <string>

#include <framewell/memory.hpp>

namespace framewell {

/// Whose bytes they are, and what for.
struct MemoryTag {
  std::string owner;
  MemoryPurpose purpose = MemoryPurpose::workspace;
};

/// Counts every buffer. Safe from any thread.
class Ledger {
 public:
  MemoryReport report() const;
};

}  // namespace framewell
