#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <tuple>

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
  /// Emptied accounts stay in the report for their peaks, but only this many of the latest.
  static constexpr int empty_accounts_kept = 256;

  struct Account {
    MemoryKind kind = MemoryKind::host;
    MemoryUse use;
    std::int64_t emptied_at = 0;
  };

  /// `bytes` is above zero, and the account lives at least until they are refunded.
  Account& charge(const MemoryTag& tag, MemoryKind kind, int gpu, std::int64_t bytes);
  void refund(Account& account, std::int64_t bytes) noexcept;

  /// Its accounts are in order of owner, then purpose.
  MemoryReport report() const;

 private:
  MemoryUse& total(MemoryKind kind) noexcept;
  void forget_oldest_empty_account() noexcept;

  mutable std::mutex mutex_;
  std::map<std::tuple<std::string, MemoryPurpose, MemoryKind, int>, Account> accounts_;
  MemoryReport totals_;
  int empty_accounts_ = 0;
  std::int64_t emptyings_ = 0;
};

}  // namespace framewell
