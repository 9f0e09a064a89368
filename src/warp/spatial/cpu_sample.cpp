#include "warp/spatial/cpu_kernels.hpp"
#include "warp/spatial/sampling.hpp"

namespace framewell::warp {
namespace {

/// Part of a row of the target.
struct Run {
  static constexpr int longest = 128;

  int z, y, x, length;
};

/// A box at a time, so that what a turned box reads stays in the cache.
template <typename Visit>
void for_each_run(Team& team, const Array& target, const Visit& visit) {
  const int box[3] = {8, target.side[0] > 1 ? 16 : 64, Run::longest};
  const std::int64_t rows = divide_up(target.side[1], box[1]);
  const std::int64_t columns = divide_up(target.side[2], box[2]);
  team.run(divide_up(target.side[0], box[0]) * rows * columns, [&](std::int64_t index) {
    const auto front = static_cast<int>(index / columns / rows * box[0]);
    const auto top = static_cast<int>(index / columns % rows * box[1]);
    const auto left = static_cast<int>(index % columns * box[2]);
    for (int z = front; z < std::min(front + box[0], target.side[0]); ++z) {
      for (int y = top; y < std::min(top + box[1], target.side[1]); ++y) {
        visit(Run{z, y, left, std::min(box[2], target.side[2] - left)});
      }
    }
  });
}

struct Places {
  Fixed points[Run::longest][3];
  bool found[Run::longest];
};

template <int Rank>
void locate_run(const Sampling& job, const Run& run, Places& places) {
  if (!job.lattice) {
    for (int i = 0; i < run.length; ++i) {
      places.found[i] = locate<Rank>(job, run.z, run.y, run.x + i, places.points[i]);
    }
    return;
  }
  Fixed first[3] = {};
  locate<Rank>(*job.lattice, run.z, run.y, run.x, first);
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    const Fixed step = job.lattice->step[2][axis];
    for (int i = 0; i < run.length; ++i) places.points[i][axis] = first[axis] + i * step;
  }
  std::fill_n(places.found, run.length, true);
}

template <Interpolation Kind, int Rank>
void sample_run(const Sampling& __restrict job, const Run& run, const Places& places) {
  std::byte* first = address_of(job.target, run.z, run.y, run.x);
  for (int i = 0; i < run.length; ++i) {
    std::byte* to = first + i * job.target.stride[2];
    if (!places.found[i] || !sample_point<Kind, Rank>(job, places.points[i], to)) {
      write_fill(job, to);
    }
  }
}

}  // namespace

void CpuKernels::sample(const Sampling& job, Stream& /*stream*/) {
  const auto find = job.rank == 3 ? locate_run<3> : locate_run<2>;
  void (*take)(const Sampling&, const Run&, const Places&) = nullptr;
  with_kind_and_rank(job, [&]<Interpolation Kind, int Rank>() { take = sample_run<Kind, Rank>; });
  for_each_run(*team_, job.target, [&](const Run& run) {
    Places places;
    find(job, run, places);
    take(job, run, places);
  });
}

void CpuKernels::tabulate(const Tabulation& job, Stream& /*stream*/) {
  for_each_run(*team_, job.target, [&](const Run& run) {
    for (int x = run.x; x < run.x + run.length; ++x) {
      job.rank == 3 ? tabulate_voxel<3>(job, run.z, run.y, x)
                    : tabulate_voxel<2>(job, run.z, run.y, x);
    }
  });
}

}  // namespace framewell::warp
