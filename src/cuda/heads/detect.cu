#include <framewell/limits.hpp>

#include "core/shape.hpp"
#include "cuda/heads/frame_access.cuh"
#include "heads/cell.hpp"

namespace framewell::cuda {
namespace {

using namespace heads;

constexpr int score_threads = 128;
constexpr int lanes = 32;
constexpr unsigned all_lanes = ~0U;
/// A warp for each candidate of a group.
constexpr int select_threads = lanes * lanes;
constexpr int shared_ranks = 2048;
constexpr int staged_candidates = 8 * lanes;

/// Shared memory cannot hold a type that has initialisers.
template <typename T, int count>
struct Uninitialised {
  __device__ T& operator[](int index) { return reinterpret_cast<T*>(bytes)[index]; }

  alignas(T) std::byte bytes[count * sizeof(T)];
};

__device__ Box box_of(const HeadArguments& arguments, int frame, int cell) {
  const HeadSpec& head = arguments.head;
  return read_frame(arguments.boxes, head.boxes, frame, [&](const auto* values) {
    return cell_box(head, values_of(values, head.boxes, cell), cell);
  });
}

/// Gives each cell its best class, or class -1 where it is no candidate.
__global__ void __launch_bounds__(score_threads)
    score_cells(const __grid_constant__ HeadArguments arguments) {
  const HeadSpec& head = arguments.head;
  const int frame = blockIdx.y;
  const int cell = blockIdx.x * score_threads + threadIdx.x;
  const HeadEntry& entry = entry_of(arguments, frame);
  if (cell >= head.cells || entry.capacity == 0) return;

  ClassScore best = read_frame(arguments.scores, head.scores, frame, [&](const auto* values) {
    return score_cell(head, values_of(values, head.scores, cell), entry.confidence);
  });
  const std::int64_t place = std::int64_t{frame} * head.cells + cell;
  if (head.listed) best.class_id = listed_class(head, arguments.class_ids[place]);
  if (!passes(best, entry.confidence, filter_of(entry)) ||
      !is_visible(box_of(arguments, frame, cell), entry.placement)) {
    best.class_id = -1;
  }
  arguments.best[place] = best;
}

/// A bitonic network whose comparisons all point one way, so that it takes any count. CUB's block
/// sorts fix theirs at compile time, and here it runs from none to every cell.
__device__ void sort_falling(Rank* ranks, int count) {
  const auto exchange = [&](int mask) {
    for (int index = threadIdx.x; index < count; index += select_threads) {
      const int partner = index ^ mask;
      if (partner <= index || partner >= count) continue;
      const Rank first = ranks[index];
      const Rank second = ranks[partner];
      ranks[index] = max(first, second);
      ranks[partner] = min(first, second);
    }
    __syncthreads();
  };
  for (int half = 1; half < count; half *= 2) {
    exchange(2 * half - 1);
    for (int distance = half / 2; distance > 0; distance /= 2) exchange(distance);
  }
}

struct Ranking {
  const Rank* ranks;
  int count;
};

/// Threads append in any order, which the sort forgets because no two ranks are equal.
__device__ Ranking rank_candidates(const ClassScore* best, int cells, Rank* scratch) {
  __shared__ Rank few[shared_ranks];
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
#pragma unroll 4
  for (int cell = threadIdx.x; cell < cells; cell += select_threads) {
    const int class_id = __ldg(&best[cell].class_id);
    const float score = __ldg(&best[cell].score);
    if (class_id < 0) continue;
    const int place = atomicAdd(&count, 1);
    (place < shared_ranks ? few : scratch)[place] = rank_of(score, cell);
  }
  __syncthreads();
  if (count <= shared_ranks) {
    sort_falling(few, count);
    return {few, count};
  }
  for (int index = threadIdx.x; index < shared_ranks; index += select_threads) {
    scratch[index] = few[index];
  }
  __syncthreads();
  sort_falling(scratch, count);
  return {scratch, count};
}

/// Greedy suppression of the next `size` candidates, at most a warp's worth. Appends the survivors
/// to the `count` that are kept, and returns the new count.
__device__ int keep_survivors(const Detection* group, int size, Detection* kept, int count,
                              const HeadEntry& entry) {
  // Bit j of word i: candidate j beats i if it survives. Bit i itself: it is out already.
  __shared__ unsigned rivals[lanes];
  __shared__ int new_count;
  const int lane = threadIdx.x % lanes;
  const int own = threadIdx.x / lanes;
  if (own < size) {
    const Detection candidate = group[own];
    bool beaten = false;
    for (int index = lane; index < count; index += lanes) {
      beaten |= suppresses(kept[index], candidate, entry.iou);
    }
    const bool rival = lane < own && suppresses(group[lane], candidate, entry.iou);
    const unsigned word =
        __ballot_sync(all_lanes, rival) | (__any_sync(all_lanes, beaten) ? 1U << own : 0);
    if (lane == 0) rivals[own] = word;
  } else if (lane == 0) {
    rivals[own] = 1U << own;
  }
  __syncthreads();
  if (own == 0) {
    unsigned survivors = 0;
#pragma unroll
    for (int index = 0; index < lanes; ++index) {
      const unsigned with = survivors | 1U << index;
      if ((rivals[index] & with) == 0) survivors = with;
    }
    const int place = count + __popc(survivors & ((1U << lane) - 1));
    if ((survivors >> lane & 1) != 0 && place < entry.capacity) kept[place] = group[lane];
    if (lane == 0) new_count = min(count + __popc(survivors), entry.capacity);
  }
  __syncthreads();
  return new_count;
}

/// One block for each frame.
__global__ void __launch_bounds__(select_threads, 1)
    select_detections(const __grid_constant__ HeadArguments arguments) {
  __shared__ Uninitialised<Detection, limits::detections> kept;
  __shared__ Uninitialised<Detection, staged_candidates> staged;
  const int frame = blockIdx.x;
  const int thread = threadIdx.x;
  const HeadEntry entry = entry_of(arguments, frame);
  if (entry.capacity == 0) return;

  const std::int64_t first_cell = std::int64_t{frame} * arguments.head.cells;
  const ClassScore* best = arguments.best + first_cell;
  const Ranking ranking = rank_candidates(best, arguments.head.cells, arguments.ranks + first_cell);
  const auto candidate = [&](int place) {
    const int cell = index_of(ranking.ranks[place]);
    return Detection{best[cell].class_id, best[cell].score, box_of(arguments, frame, cell)};
  };

  const bool suppress = needs_suppression(arguments.head.kind);
  int count = suppress ? 0 : min(ranking.count, entry.capacity);
  for (int next = 0; suppress && next < ranking.count && count < entry.capacity; next += lanes) {
    if (next % staged_candidates == 0) {
      if (thread < min(staged_candidates, ranking.count - next)) {
        staged[thread] = candidate(next + thread);
      }
      __syncthreads();
    }
    count = keep_survivors(&staged[next % staged_candidates], min(lanes, ranking.count - next),
                           &kept[0], count, entry);
  }

  const Answer<Detection> answer(arguments, entry);
  if (thread == 0) *answer.count = count;
  for (int place = thread; place < count; place += select_threads) {
    Detection detection = suppress ? kept[place] : candidate(place);
    detection.box = to_frame(detection.box, entry.placement);
    answer.records[place] = detection;
  }
}

}  // namespace

void launch_detect(const HeadArguments& arguments, int frames, cudaStream_t stream) {
  launch(score_cells, dim3(divide_up(arguments.head.cells, score_threads), frames), score_threads,
         arguments, stream);
  launch(select_detections, frames, select_threads, arguments, stream);
}

}  // namespace framewell::cuda
