#include "device/meter.hpp"

#include <algorithm>
#include <utility>

#include "device/device.hpp"

namespace framewell {

std::shared_ptr<const Meter::Gauge> Meter::share_gauge(const std::function<Gauge()>& make) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Gauge> gauge = gauge_.lock();
  if (!gauge) gauge_ = gauge = std::make_shared<const Gauge>(make());
  return gauge;
}

Meter::Ticket Meter::ticket(std::function<void()> end) {
  return {this, [this, end = std::move(end)](const void* /*self*/) {
            const std::lock_guard lock(mutex_);
            end();
          }};
}

Meter::Ticket Meter::add_pools(Pools pools) {
  std::unique_lock lock(mutex_);
  const auto entry = pools_.insert(pools_.end(), std::move(pools));
  lock.unlock();
  return ticket([this, entry] { pools_.erase(entry); });
}

Meter::Ticket Meter::add_decoder() {
  std::unique_lock lock(mutex_);
  ++decoders_;
  lock.unlock();
  return ticket([this] {
    if (--decoders_ == 0) {
      booked(Overhead::libraries) += std::exchange(booked(Overhead::decoders), 0);
    }
  });
}

Meter::Ticket Meter::measure(Overhead kind) {
  int& measuring = measuring_.at(static_cast<std::size_t>(kind));
  std::unique_lock lock(mutex_);
  // A reading is slow, and hundreds of decoders may open together.
  if (measuring == 0) book();
  ++measuring;
  lock.unlock();
  return ticket([this, &measuring] {
    if (measuring == 1) book();
    --measuring;
  });
}

void Meter::clear() {
  const std::lock_guard lock(mutex_);
  booked_ = {};
}

void Meter::trim() {
  const std::lock_guard lock(mutex_);
  for (const Pools& pools : pools_) pools.trim();
}

OwnMemory Meter::report() {
  const std::lock_guard lock(mutex_);
  book();
  OwnMemory memory;
  for (const Pools& pools : pools_) {
    for (MemoryAccount& account : pools.ledger().accounts) {
      if (account.kind == MemoryKind::host || account.use.bytes == 0) continue;
      (account.kind == MemoryKind::gpu ? memory.buffers : memory.pinned) += account.use.bytes;
      memory.accounts.push_back(std::move(account));
    }
    memory.pinned_idle += pools.idle_pinned_bytes();
  }
  const Reading reading = read();
  // Buffers may have been freed since the ledgers were read.
  memory.idle = std::max<std::int64_t>(0, reading.reserved - memory.buffers);
  memory.total = reading.total;
  if (!reading.total) return memory;
  memory.decoders = booked(Overhead::decoders);
  memory.libraries = booked(Overhead::libraries);
  if (booked(Overhead::context) != 0 || *reading.total == 0) {
    memory.context = booked(Overhead::context);
  }
  memory.unexplained = *reading.total - memory.buffers - memory.idle;
  for (const std::int64_t bytes : booked_) *memory.unexplained -= bytes;
  return memory;
}

Meter::Reading Meter::read() const {
  const auto reserved = [this] {
    std::int64_t bytes = 0;
    for (const Pools& pools : pools_) bytes += pools.reserved_bytes();
    return bytes;
  };
  const std::shared_ptr<const Gauge> gauge = gauge_.lock();
  Reading reading{.reserved = reserved()};
  // The two figures belong together only if no pool changed between them.
  for (int attempt = 0; gauge && attempt < 16; ++attempt) {
    reading.total = (*gauge)();
    const std::int64_t before = std::exchange(reading.reserved, reserved());
    if (before == reading.reserved) break;
  }
  return reading;
}

void Meter::book() noexcept {
  const std::optional<std::int64_t> before = std::exchange(outside_pools_, std::nullopt);
  try {
    const Reading reading = read();
    if (reading.total) outside_pools_ = *reading.total - reading.reserved;
  } catch (const std::exception&) {
    return;  // The change stays unexplained, and a lost GPU is reported by its next use.
  }
  const auto open = std::ranges::find_if(measuring_, [](int count) { return count > 0; });
  if (before && outside_pools_ && open != measuring_.end()) {
    booked_.at(open - measuring_.begin()) += *outside_pools_ - *before;
  }
}

Meter::Ticket measure(const Device& device, Overhead kind) {
  Meter* meter = device.surroundings().meter;
  return meter != nullptr ? meter->measure(kind) : nullptr;
}

}  // namespace framewell
