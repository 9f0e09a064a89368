#pragma once

#include <deque>

#include "codec/packer/workshop.hpp"
#include "device/sequencer.hpp"

namespace framewell {

/// Checks all of a call before it queues any of it.
class Packer::Impl {
 public:
  using Job = std::shared_ptr<PackJob::Impl>;

  Impl(std::shared_ptr<Device> device, const std::shared_ptr<Device>& host, codec::Kit kit,
       const PackerOptions& options);

  Job pack(std::span<const PackItem> items, const PackOptions& options);
  Job unpack(std::span<const UnpackItem> items, const UnpackOptions& options);
  RecordInfo describe(const BytesView& record);
  Frame unpack_frame(const BytesView& record, const Frame& previous);

 private:
  /// What a batch touches. The first location is its first output's.
  struct Operands {
    void add(const Frame& frame);
    void add_output(const Location& location);

    std::vector<Location> locations;
    std::vector<Frame> frames;
    bool host_output = false;
  };

  Job run(std::size_t items, Operands operands,
          const std::function<void(PackJob::Impl&, Stream&)>& queue);

  std::shared_ptr<Device> device_;
  BufferPool frames_;
  std::mutex mutex_;
  codec::Workshop workshop_;
  std::deque<Job> running_;  ///< So that a caller may drop a job without waiting for it.
  Sequencer sequencer_;
};

}  // namespace framewell
