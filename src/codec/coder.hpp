#pragma once

#include <memory>
#include <span>

#include "codec/record.hpp"
#include "core/team.hpp"
#include "device/device.hpp"

namespace framewell::codec {

/// One record's work. All that it points to is in the coder's device's memory.
struct Task {
  /// To pack, all but what the coder learns: `skip_bytes`, `packed_bytes` and the checksums. To
  /// unpack, the record's; only the GPU's frame coder may be given a mere format and size.
  Header header;
  std::byte* record = nullptr;
  std::int64_t record_room = 0;
  std::byte* bytes = nullptr;  ///< The contents for LZ4 and Zstandard, of any alignment.
  FrameView frame;             ///< The contents for the frame codec.
  FrameView previous;          ///< Of no width where there is none.
};

struct Outcome {
  std::int64_t bytes = 0;
  Fault fault = Fault::none;
};

/// What a coder has to work with. The memory is in the ledger, and lasts until the work has ended.
class Bench {
 public:
  Bench() = default;
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  virtual ~Bench() = default;

  virtual Stream& stream() = 0;
  virtual Team& team() = 0;
  /// In the device's memory. Each call gives the same memory again, so what was in it is lost.
  virtual std::byte* scratch(std::int64_t bytes) = 0;
  /// New pinned memory for each call, which kernels can read and write too.
  virtual std::byte* pinned(std::int64_t bytes) = 0;
};

/// One family of codecs on one device, for one thread at a time. On a GPU it only queues the work,
/// and `outcomes`, one for each task, is pinned memory for its kernels to write.
class Coder {
 public:
  Coder() = default;
  Coder(const Coder&) = delete;
  Coder& operator=(const Coder&) = delete;
  virtual ~Coder() = default;

  /// Writes whole records, sealed. A call's tasks are of one codec and chunk size.
  virtual void pack(std::span<const Task> tasks, Outcome* outcomes, Bench& bench) = 0;
  /// Checks each body's checksum before it decodes any of it. A call's tasks are of one codec, and
  /// none reads what another writes.
  virtual void unpack(std::span<const Task> tasks, Outcome* outcomes, Bench& bench) = 0;
};

}  // namespace framewell::codec
