#include <cub/block/block_reduce.cuh>

#include "cuda/heads/frame_access.cuh"

namespace framewell::cuda {
namespace {

using namespace heads;

constexpr int threads = 256;
constexpr int warp_lanes = 32;

/// A block has one vector: a frame's, or that of one step of a recogniser.
struct BlockVector {
  int frame;
  int step;
  int length;
};

__device__ BlockVector vector_of(const HeadSpec& head) {
  if (head.kind != Head::ctc)
    return {static_cast<int>(blockIdx.x), 0, static_cast<int>(head.scores.frame_stride)};
  return {static_cast<int>(blockIdx.y), static_cast<int>(blockIdx.x), head.classes};
}

__device__ float value_at(const HeadArguments& arguments, int index) {
  const BlockVector vector = vector_of(arguments.head);
  return read_frame(arguments.scores, arguments.head.scores, vector.frame, [&](const auto* values) {
    return static_cast<float>(values[vector.step * vector.length + index]);
  });
}

/// Combines term(index, value) over the block's vector, in a fixed order, for every thread.
template <typename T, typename Term, typename Combine>
__device__ T reduce(const HeadArguments& arguments, T neutral, Term term, Combine combine) {
  using Reduce = cub::BlockReduce<T, threads>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ cub::Uninitialized<T> total;
  T partial = neutral;
  const int length = vector_of(arguments.head).length;
#pragma unroll 4
  for (int index = threadIdx.x; index < length; index += threads) {
    partial = combine(partial, term(index, value_at(arguments, index)));
  }
  partial = Reduce(storage).Reduce(partial, combine);
  if (threadIdx.x == 0) total.Alias() = partial;
  __syncthreads();
  const T result = total.Alias();
  __syncthreads();
  return result;
}

/// One block for each frame, as is the next.
__global__ void __launch_bounds__(threads)
    classify(const __grid_constant__ HeadArguments arguments) {
  const HeadEntry& entry = entry_of(arguments, blockIdx.x);
  if (entry.capacity == 0) return;
  const Spread spread = reduce(
      arguments, Spread(), [](int, float value) { return spread_of(value); },
      [](const Spread& a, const Spread& b) { return join(a, b); });
  const float total = reduce(
      arguments, 0.0F, [&](int, float value) { return softmax_term(value, spread); },
      [](float a, float b) { return a + b; });
  const Activation activation = resolve(arguments.head.activation, spread);

  // Requests want a handful of classes, so finding the next best each time beats a sort.
  const Answer<ClassScore> answer(arguments, entry);
  int count = 0;
  for (Rank last = ~Rank{0}; count < entry.capacity; ++count) {
    const auto remaining = [&](int index, float value) {
      const Rank rank = rank_of(value, index);
      return rank < last && is_finite(value) && filter_of(entry).allows(index) ? rank : 0;
    };
    last = reduce(arguments, Rank{0}, remaining, [](Rank a, Rank b) { return max(a, b); });
    if (last == 0) break;
    if (threadIdx.x == 0) {
      const int index = index_of(last);
      answer.records[count] = {
          index, activate(activation, value_at(arguments, index), spread.greatest, total)};
    }
  }
  if (threadIdx.x == 0) *answer.count = count;
}

__global__ void __launch_bounds__(threads) embed(const __grid_constant__ HeadArguments arguments) {
  const HeadEntry& entry = entry_of(arguments, blockIdx.x);
  if (entry.capacity == 0) return;
  const double factor = unit_factor(reduce(
      arguments, 0.0, [](int, double value) { return value * value; },
      [](double a, double b) { return a + b; }));
  const Answer<float> answer(arguments, entry);
  if (threadIdx.x == 0) *answer.count = entry.capacity;
  for (int index = threadIdx.x; index < entry.capacity; index += threads) {
    answer.records[index] = static_cast<float>(value_at(arguments, index) * factor);
  }
}

struct StepSummary {
  Spread spread;
  Rank best = 0;
};

/// Gives each step its best class, or class -1 where no value is finite.
__global__ void __launch_bounds__(threads)
    read_steps(const __grid_constant__ HeadArguments arguments) {
  const BlockVector vector = vector_of(arguments.head);
  const HeadEntry& entry = entry_of(arguments, vector.frame);
  if (entry.capacity == 0) return;
  const StepSummary step = reduce(
      arguments, StepSummary(),
      [&](int index, float value) {
        const bool counts = is_finite(value) && filter_of(entry).allows(index);
        return StepSummary{spread_of(value), counts ? rank_of(value, index) : 0};
      },
      [](const StepSummary& a, const StepSummary& b) {
        return StepSummary{join(a.spread, b.spread), max(a.best, b.best)};
      });
  const Activation activation = resolve(arguments.head.activation, step.spread);
  float total = 0;
  if (activation == Activation::softmax) {
    total = reduce(
        arguments, 0.0F, [&](int, float value) { return softmax_term(value, step.spread); },
        [](float a, float b) { return a + b; });
  }
  if (threadIdx.x != 0) return;
  ClassScore best{-1, 0};
  if (step.best != 0) {
    best.class_id = index_of(step.best);
    best.score =
        activate(activation, value_at(arguments, best.class_id), step.spread.greatest, total);
  }
  arguments.best[std::int64_t{vector.frame} * arguments.head.cells + vector.step] = best;
}

/// One warp for each frame drops the blanks and repeats.
__global__ void __launch_bounds__(warp_lanes)
    collapse_steps(const __grid_constant__ HeadArguments arguments) {
  const HeadEntry& entry = entry_of(arguments, blockIdx.x);
  if (entry.capacity == 0) return;
  const int steps = arguments.head.cells;
  const ClassScore* best = arguments.best + std::int64_t{blockIdx.x} * steps;
  const Answer<ClassScore> answer(arguments, entry);
  int count = 0;
  for (int first = 0; first < steps; first += warp_lanes) {
    const int step = first + threadIdx.x;
    const bool kept = step < steps && starts_character(best[step].class_id,
                                                       step > 0 ? best[step - 1].class_id : -1);
    const unsigned keepers = __ballot_sync(~0U, kept);
    if (kept) answer.records[count + __popc(keepers & ((1U << threadIdx.x) - 1))] = best[step];
    count += __popc(keepers);
  }
  if (threadIdx.x == 0) *answer.count = count;
}

}  // namespace

void launch_read(const HeadArguments& arguments, int frames, cudaStream_t stream) {
  launch(read_steps, dim3(arguments.head.cells, frames), threads, arguments, stream);
  launch(collapse_steps, frames, warp_lanes, arguments, stream);
}

void launch_classify(const HeadArguments& arguments, int frames, cudaStream_t stream) {
  launch(classify, frames, threads, arguments, stream);
}

void launch_embed(const HeadArguments& arguments, int frames, cudaStream_t stream) {
  launch(embed, frames, threads, arguments, stream);
}

}  // namespace framewell::cuda
