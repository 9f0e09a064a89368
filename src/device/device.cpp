#include "device/device.hpp"

#include <new>

#include "core/fail.hpp"

namespace framewell {
namespace {

constexpr std::align_val_t host_alignment{Buffer::alignment};

/// No machine has this much, and sums of sizes below it cannot overflow.
constexpr std::int64_t impossible_bytes = std::int64_t{1} << 48;

}  // namespace

Buffer Device::allocate(std::int64_t bytes, const MemoryTag& tag) {
  return allocate(MemoryKind::gpu, bytes, tag);
}

Buffer Device::allocate_pinned(std::int64_t bytes, const MemoryTag& tag) {
  return allocate(MemoryKind::pinned, bytes, tag);
}

Buffer Device::allocate(MemoryKind kind, std::int64_t bytes, const MemoryTag& tag) {
  if (bytes < 0) fail(ErrorCode::internal, "{} asked for {} bytes", tag.owner, bytes);
  Buffer buffer;
  if (bytes == 0) return buffer;
  if (!is_gpu()) kind = MemoryKind::host;
  std::unique_lock lock(budget_mutex_, std::defer_lock);
  if (budget_ && kind == MemoryKind::gpu && tag.purpose != MemoryPurpose::frames &&
      tag.purpose != MemoryPurpose::tensors) {
    lock.lock();
    check_budget(bytes, tag);
  }

  std::byte* data = bytes < impossible_bytes ? obtain(kind, bytes) : nullptr;
  if (data == nullptr) fail_out_of_memory(kind, bytes, tag);
  buffer.bytes_ = {data, {shared_from_this(), nullptr, kind, bytes}};
  buffer.bytes_.get_deleter().account =
      &ledger_->charge(tag, kind, kind == MemoryKind::gpu ? gpu() : Location::host, bytes);
  return buffer;
}

void Device::settle(const Event& event) noexcept {
  if (hung_) return;
  try {
    event.wait(Clock::now() + patience_);
  } catch (...) {
    // A lost GPU runs nothing any more, so its memory is safe to free.
    if (current_error().code() != ErrorCode::device_lost) hung_ = true;
  }
}

std::byte* Device::obtain(MemoryKind /*kind*/, std::int64_t bytes) {
  return static_cast<std::byte*>(::operator new(bytes, host_alignment, std::nothrow));
}

void Device::give_back(MemoryKind /*kind*/, std::byte* data, std::int64_t /*bytes*/) noexcept {
  ::operator delete(data, host_alignment);
}

void Device::release(MemoryKind kind, std::byte* data, std::int64_t bytes,
                     Ledger::Account* account) noexcept {
  if (hung_ && kind != MemoryKind::host) return;
  give_back(kind, data, bytes);
  if (account != nullptr) ledger_->refund(*account, bytes);
}

void Device::check_budget(std::int64_t bytes, const MemoryTag& tag) const {
  std::int64_t own = 0;
  std::int64_t others = 0;
  for (const MemoryAccount& account : ledger_->report().accounts) {
    if (account.gpu == gpu()) (account.owner == tag.owner ? own : others) += account.use.bytes;
  }
  const std::int64_t budget = budget_.value();
  if (bytes <= budget - own - others) return;
  fail(ErrorCode::out_of_memory,
       "{} does not fit the memory budget of {:.1f} MiB on GPU {}: it holds {:.1f} MiB and needs "
       "at least {:.1f} MiB more, for {}, while others hold {:.1f} MiB; use a smaller batch, or "
       "raise the budget",
       tag.owner, mebibytes(budget), gpu(), mebibytes(own), mebibytes(bytes),
       to_string(tag.purpose), mebibytes(others));
}

void Device::fail_out_of_memory(MemoryKind kind, std::int64_t bytes, const MemoryTag& tag) const {
  std::int64_t held = 0;
  for (const MemoryAccount& account : ledger_->report().accounts) {
    if (account.kind == kind && (kind != MemoryKind::gpu || account.gpu == gpu())) {
      held += account.use.bytes;
    }
  }
  fail(ErrorCode::out_of_memory,
       "out of {} memory: {} needs {:.1f} MiB for {}, and Framewell holds {:.1f} MiB{}; use a "
       "smaller batch, or fewer sources or models",
       to_string(kind), tag.owner, mebibytes(bytes), to_string(tag.purpose), mebibytes(held),
       describe_room(kind));
}

}  // namespace framewell
