#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "backend/deliver.hpp"
#include "cuda/backend/arena.hpp"
#include "cuda/heads/head_stage.hpp"
#include "cuda/runtime/replay.hpp"
#include "cuda/runtime/timer.hpp"
#include "cuda/warp/prepare_stage.hpp"

namespace framewell::cuda {

/// Where the network wants its frames, given the address of its input's first item.
ImageTarget image_target(const Network& network, const VisionSpec& vision, void* data);

/// One batch in flight at one shape: its tables, and for each bucket one CUDA graph from frames to
/// results and one for raw tensors. It takes turns at its activations with the model's other
/// shapes.
class GraphSlot final : public Slot {
 public:
  GraphSlot(const Network& network, const Compilation& compilation, int index, Transfer& transfer,
            const Log& log);

  void run(std::span<const FrameJob> jobs) override;
  void run(std::span<const TensorJob> jobs) override;
  bool overflowed() const override { return *arena_.overflow() != 0; }

  std::int64_t captures() const { return captures_; }
  void add_holdings(Holdings& holdings) const;

 private:
  enum Mark { start, prepared, inferred, decoded, marks };

  void enqueue_frames(int bucket);
  void enqueue_tensors(int bucket);
  void collect_lines(std::span<const HeadRequest> requests, std::span<Result* const> results);
  /// Gives each job its share of the outputs, `per_item` jobs to an item.
  void deliver_outputs(std::span<const Recipient> jobs, std::int64_t per_item);
  void report_times(std::span<Result* const> results, bool with_head) const;
  template <typename Job, typename Work>
  void guarded(std::span<const Job> jobs, Replay& replay, Work work);

  const Network& network_;
  Transfer& transfer_;
  std::shared_ptr<OutputPool> output_pool_;
  std::optional<VisionSpec> vision_;
  int frames_per_item_ = 1;
  std::optional<DeviceTensor> second_input_;
  std::shared_ptr<Turns> turns_;
  std::shared_ptr<const Buffer> text_map_;  ///< Pinned, for one frame of the `db` head.
  Timer timer_;
  std::optional<PrepareStage> prepare_;
  std::optional<HeadStage> head_;
  std::map<int, Replay> frame_graphs_;
  std::map<int, Replay> tensor_graphs_;
  std::atomic<std::int64_t> captures_ = 0;
  Arena arena_;  // Last, so that its stream has ended before the rest goes.
};

}  // namespace framewell::cuda
