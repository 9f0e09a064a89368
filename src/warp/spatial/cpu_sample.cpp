#include "warp/spatial/cpu_kernels.hpp"
#include "warp/spatial/cpu_stretch.hpp"

namespace framewell::warp {
namespace {

/// Part of a row of the target.
struct Run {
  static constexpr int longest = longest_stretch;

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

/// Kept apart, so that one copy serves every kind of interpolation.
template <int Rank>
[[gnu::noinline]] void locate_run(const Sampling& job, const Run& run, Places& places) {
  for (int i = 0; i < run.length; ++i) {
    if (job.lattice) {
      locate<Rank>(*job.lattice, run.z, run.y, run.x + i, places.points[i]);
      add_field<Rank>(*job.lattice, address_of(job.lattice->field, run.z, run.y, run.x + i),
                      places.points[i]);
    }
    places.found[i] =
        job.lattice || locate<Rank>(job, job.mapping, run.z, run.y, run.x + i, places.points[i]);
  }
}

template <Interpolation Kind, int Rank>
[[gnu::noinline]] void sample_alone(const Sampling& job, const Fixed (&point)[3], std::byte* to) {
  if (!sample_point<Kind, Rank>(job, point, to)) write_fill(job, to);
}

/// Takes stretches that meet no border together, and the voxels between them one by one.
template <Interpolation Kind, int Rank>
void sample_curve(const Sampling& job, const Run& run) {
  Places places;
  locate_run<Rank>(job, run, places);
  for (int i = 0; i < run.length;) {
    std::byte* to = address_of(job.target, run.z, run.y, run.x + i);
    Stretch stretch;
    int count = 0;
    for (; Kind != Interpolation::vote && i < run.length && places.found[i] &&
           is_within<Rank>(job.source, places.points[i]);
         ++i) {
      set_point<Kind, Rank>(stretch, count++, job.source.stride, places.points[i]);
    }
    if (count > 0) {
      sample_stretch<Kind, Rank>(job, stretch, count, to);
    } else {
      places.found[i] ? sample_alone<Kind, Rank>(job, places.points[i], to) : write_fill(job, to);
      ++i;
    }
  }
}

/// A straight line is within the source for one stretch, so only its ends need testing.
template <Interpolation Kind, int Rank>
void sample_line(const Sampling& job, const Run& run) {
  Fixed first[3] = {}, last[3] = {};
  locate<Rank>(*job.lattice, run.z, run.y, run.x, first);
  locate<Rank>(*job.lattice, run.z, run.y, run.x + run.length - 1, last);
  const auto [dz, dy, dx] = job.lattice->step[2];
  const auto advance = [step = std::array{dz, dy, dx}](Fixed(&point)[3], int count) {
    for (int axis = 3 - Rank; axis < 3; ++axis) point[axis] += count * step[axis];
  };
  const std::int64_t stride[3] = {job.source.stride[0], job.source.stride[1], job.source.stride[2]};
  std::byte* to = address_of(job.target, run.z, run.y, run.x);
  int count = run.length;
  for (; count > 0 && (Kind == Interpolation::vote || !is_within<Rank>(job.source, first));
       --count) {
    sample_alone<Kind, Rank>(job, first, to);
    advance(first, 1);
    to += job.target.stride[2];
  }
  if (count == 0) return;
  for (; !is_within<Rank>(job.source, last); advance(last, -1)) {
    sample_alone<Kind, Rank>(job, last, to + --count * job.target.stride[2]);
  }
  Stretch stretch;
  Fixed point[3] = {first[0], first[1], first[2]};
  for (int i = 0; i < count; ++i, advance(point, 1))
    set_point<Kind, Rank>(stretch, i, stride, point);
  sample_stretch<Kind, Rank>(job, stretch, count, to);
}

}  // namespace

void CpuKernels::sample(const Sampling& job, Stream& /*stream*/) {
  const bool straight = job.lattice && job.lattice->field.data == nullptr;
  void (*take)(const Sampling&, const Run&) = nullptr;
  with_kind_and_rank(job, [&]<Interpolation Kind, int Rank>() {
    take = straight ? sample_line<Kind, Rank> : sample_curve<Kind, Rank>;
  });
  for_each_run(*team_, job.target, [&](const Run& run) { take(job, run); });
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
