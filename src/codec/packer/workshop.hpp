#pragma once

#include <optional>

#include "codec/packer/job.hpp"
#include "codec/packer/region.hpp"
#include "device/buffer_pool.hpp"
#include "device/courier.hpp"

namespace framewell::codec {

enum class Side { host, gpu };

/// A packer's coders, threads and memory, on the host and on its GPU. For one job at a time, which
/// keeps all memory that is handed out here.
class Workshop final : private Bench {
 public:
  /// `device` is the host itself where there is no GPU.
  Workshop(std::shared_ptr<Device> device, const std::shared_ptr<Device>& host, Kit kit,
           const PackerOptions& options);

  /// The calls that follow work for this job, on this stream of the device's.
  void begin(PackJob::Impl& job, Stream& stream);

  /// The GPU, if it has a coder for this codec.
  Side side_for(Codec codec);
  void pack(Side side, std::span<const Task> tasks, Outcome* outcomes);
  void unpack(Side side, std::span<const Task> tasks, Outcome* outcomes);

  std::byte* pinned(std::int64_t bytes) override;
  std::byte* room(Side side, std::int64_t bytes);
  /// The dense form on that side, which is the region itself if it can be.
  std::byte* gather(const Region& region, Side side);
  /// Likewise the room for one that is to be written, and the way back from there.
  std::byte* room_for(const Region& region, Side side);
  void scatter(const std::byte* dense, Side side, const Region& region);

 private:
  struct Coders {
    std::unique_ptr<Coder> frames;
    std::optional<std::unique_ptr<Coder>> chunks;  ///< Made at first use, as nvCOMP is large.
  };
  using Direction = void (Coder::*)(std::span<const Task>, Outcome*, Bench&);

  Stream& stream() override;
  Team& team() override;
  std::byte* scratch(std::int64_t bytes) override;

  Stream& stream_of(Side side) { return side == Side::gpu ? *stream_ : *host_stream_; }
  void code(Direction direction, Side side, std::span<const Task> tasks, Outcome* outcomes);
  /// Between a host region and its dense form on the GPU.
  void cross(const Region& host, std::byte* gpu, Side to);

  std::shared_ptr<Device> device_;
  Kit kit_;
  PackerOptions options_;
  std::array<Coders, 2> coders_;  ///< By side, as are the next two.
  std::array<BufferPool, 2> rooms_;
  std::array<std::shared_ptr<Buffer>, 2> scratch_;
  BufferPool pinned_;
  std::optional<Team> team_;
  std::optional<Courier> courier_;
  std::unique_ptr<Stream> host_stream_;

  PackJob::Impl* job_ = nullptr;
  Stream* stream_ = nullptr;
  Side side_ = Side::host;  ///< Of the coder at work.
  Stopwatch* unstarted_ = nullptr;
};

}  // namespace framewell::codec
