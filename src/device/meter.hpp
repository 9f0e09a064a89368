#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include <framewell/own_memory.hpp>

#include "device/context_turns.hpp"

namespace framewell {

/// GPU memory that the driver and its libraries take for themselves. Where measurements overlap, a
/// change goes to the kind that is listed first, as those are the briefer.
enum class Overhead { context, decoders, libraries };

/// Explains this process's memory on one GPU. It reads the driver's figure whenever the first
/// measurement of a kind begins or the last ends, and books each change outside the pools once.
/// Safe from any thread.
class Meter {
 public:
  /// The driver's figure for this process.
  using Gauge = std::function<std::optional<std::int64_t>()>;

  /// A device's memory. Its functions are called under the meter's lock.
  struct Pools {
    std::function<MemoryReport()> ledger;
    std::function<std::int64_t()> reserved_bytes;
    std::function<std::int64_t()> idle_pinned_bytes;
    std::function<void()> trim;
  };

  /// Ends what it stands for when it is destroyed.
  using Ticket = std::shared_ptr<const void>;

  /// The meter's own gauge while anyone holds that, or else a new one from `make`.
  std::shared_ptr<const Gauge> share_gauge(const std::function<Gauge()>& make);

  [[nodiscard]] Ticket add_pools(Pools pools);
  /// What decoders leave behind when the last such ticket goes is code, and counts as libraries.
  [[nodiscard]] Ticket add_decoder();
  /// Books what the process gains or loses meanwhile, whichever thread causes it.
  [[nodiscard]] Ticket measure(Overhead kind);

  /// For when the context has been destroyed, and all that was in it.
  void clear();
  void trim();
  /// All but the GPU's ordinal and the note.
  OwnMemory report();

  /// Kept here, as the meter too is one for each GPU's context, whatever runtimes share that.
  ContextTurns& turns() { return turns_; }

 private:
  struct Reading {
    std::optional<std::int64_t> total;
    std::int64_t reserved = 0;
  };

  Ticket ticket(std::function<void()> end);
  Reading read() const;
  void book() noexcept;
  std::int64_t& booked(Overhead kind) { return booked_.at(static_cast<std::size_t>(kind)); }

  ContextTurns turns_;
  std::mutex mutex_;
  std::weak_ptr<const Gauge> gauge_;
  std::list<Pools> pools_;
  std::array<int, 3> measuring_{};
  std::array<std::int64_t, 3> booked_{};
  std::optional<std::int64_t> outside_pools_;  ///< At the last reading.
  int decoders_ = 0;
};

class Device;

/// The same as its meter's, and nothing for a device that has none.
[[nodiscard]] Meter::Ticket measure(const Device& device, Overhead kind);

}  // namespace framewell
