#pragma once

#include "codec/packer/workshop.hpp"

/// These split a checked batch into runs that one coder can take at once, bring each run to that
/// coder's side, and deliver what it wrote.
namespace framewell::codec {

struct Call {
  Workshop& workshop;
  PackJob::Impl& job;
  Stream& stream;

  /// The frame itself where that side can read it, or else a copy.
  FrameView bring(const FrameView& view, Side side) const;
};

/// The tasks have their headers alone.
void pack_batch(std::span<const PackItem> items, std::span<Task> tasks, const PackOptions& options,
                const Call& call);

/// An output is empty where its item has room for bytes.
void unpack_batch(std::span<const UnpackItem> items, std::span<const Frame> outputs,
                  const UnpackOptions& options, const Call& call);

}  // namespace framewell::codec
