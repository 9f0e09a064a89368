#include <cub/block/block_reduce.cuh>

#include "cuda/heads/frame_access.cuh"

namespace framewell::cuda {
namespace {

using namespace heads;

constexpr int threads = 256;

__device__ float value_at(const HeadArguments& arguments, int index) {
  return read_frame(arguments.scores, arguments.head.scores, blockIdx.x,
                    [&](const auto* values) { return static_cast<float>(values[index]); });
}

/// Combines term(index, value) over the frame's values, in a fixed order, for every thread.
template <typename T, typename Term, typename Combine>
__device__ T reduce(const HeadArguments& arguments, T neutral, Term term, Combine combine) {
  using Reduce = cub::BlockReduce<T, threads>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ cub::Uninitialized<T> total;
  T partial = neutral;
  for (int index = threadIdx.x; index < arguments.head.scores.frame_stride; index += threads) {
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

}  // namespace

void launch_classify(const HeadArguments& arguments, int frames, cudaStream_t stream) {
  launch(classify, frames, threads, arguments, stream);
}

void launch_embed(const HeadArguments& arguments, int frames, cudaStream_t stream) {
  launch(embed, frames, threads, arguments, stream);
}

}  // namespace framewell::cuda
