#pragma once

#include "device/courier.hpp"
#include "device/sequencer.hpp"
#include "warp/spatial/kernels.hpp"
#include "warp/spatial/route.hpp"

namespace framewell::warp {

/// A warper's device, stream and scratch memory. For one thread at a time.
class Workspace {
 public:
  Workspace(std::shared_ptr<Device> device, std::shared_ptr<Team> team,
            std::unique_ptr<Kernels> kernels);

  const Device& device() const noexcept { return *device_; }

  /// Calls `queue`, the only place for the functions below. See Sequencer::run.
  void order(std::span<const TensorView> arrays, const std::function<void()>& queue);

  /// These give the array itself where the device can use it, and else its twin.
  TensorView bring_input(const TensorView& input) { return bring(input, input_); }
  TensorView room_for(const TensorView& output);
  void deliver(const TensorView& room, const TensorView& output);

  /// Puts the route's fields on the device, and points its legs at them.
  void place_fields(Route& route);
  /// Makes the job's source a spline first, if it is to be one.
  void sample(Sampling job);
  void tabulate(const Tabulation& job) { kernels_->tabulate(job, *stream_); }

 private:
  /// An image and its labels share one transform, so the last blurred noise is kept.
  struct FieldSlot {
    Buffer memory;
    std::optional<NoiseField> holds;
    Array array;
  };

  bool needs_twin(const TensorView& view) const;
  TensorView bring(const TensorView& view, Buffer& buffer);
  std::byte* fit(Buffer& buffer, std::int64_t bytes, MemoryPurpose purpose);
  FilterBench bench_for(Buffer& result);

  std::shared_ptr<Device> device_;
  std::shared_ptr<Team> team_;
  std::unique_ptr<Kernels> kernels_;
  Buffer input_;
  Buffer output_;
  Buffer spline_;
  Buffer spare_;
  std::array<FieldSlot, limits::warp_bends> fields_;
  Courier courier_;
  Sequencer sequencer_;
  Stream* stream_ = nullptr;  ///< Of the call in progress.
};

}  // namespace framewell::warp
