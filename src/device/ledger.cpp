#include "device/ledger.hpp"

#include <algorithm>

namespace framewell {
namespace {

void add(MemoryUse& use, std::int64_t bytes) {
  use.bytes += bytes;
  use.peak_bytes = std::max(use.peak_bytes, use.bytes);
  ++use.allocations;
}

}  // namespace

Ledger::Account& Ledger::charge(const MemoryTag& tag, MemoryKind kind, int gpu,
                                std::int64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] =
      accounts_.try_emplace({tag.owner, tag.purpose, kind, gpu}, Account{.kind = kind});
  Account& account = entry->second;
  if (!is_new && account.use.bytes == 0) --empty_accounts_;
  add(account.use, bytes);
  add(total(kind), bytes);
  return account;
}

void Ledger::refund(Account& account, std::int64_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  total(account.kind).bytes -= bytes;
  account.use.bytes -= bytes;
  if (account.use.bytes > 0) return;
  account.emptied_at = ++emptyings_;
  if (++empty_accounts_ > empty_accounts_kept) forget_oldest_empty_account();
}

MemoryReport Ledger::report() const {
  const std::lock_guard lock(mutex_);
  MemoryReport report = totals_;
  for (const auto& [key, account] : accounts_) {
    const auto& [owner, purpose, kind, gpu] = key;
    report.accounts.push_back({owner, purpose, kind, gpu, account.use});
  }
  return report;
}

MemoryUse& Ledger::total(MemoryKind kind) noexcept {
  if (kind == MemoryKind::gpu) return totals_.gpu;
  return kind == MemoryKind::pinned ? totals_.pinned : totals_.host;
}

void Ledger::forget_oldest_empty_account() noexcept {
  const auto rank = [](const auto& entry) {
    return std::pair(entry.second.use.bytes, entry.second.emptied_at);
  };
  accounts_.erase(
      std::min_element(accounts_.begin(), accounts_.end(),
                       [&](const auto& a, const auto& b) { return rank(a) < rank(b); }));
  --empty_accounts_;
}

}  // namespace framewell
