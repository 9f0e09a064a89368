#include "warp/spatial/separable.hpp"

#include "core/shape.hpp"
#include "warp/spatial/spline.hpp"
#include "warp/spatial/taps.hpp"

namespace framewell::warp {
namespace {

/// Small channels are filtered together for fewer launches, and large ones apart for less memory.
constexpr std::int64_t floats_filtered_together = 1 << 24;

void run_taps(FilterPass pass, const Taps& taps, const FilterBench& bench) {
  const int count = static_cast<int>(taps.weights.size());
  const int start = pass.start + taps.start;
  for (int done = 0; done < count; done += FilterPass::max_taps) {
    pass.start = start + done;
    pass.taps = std::min(FilterPass::max_taps, count - done);
    pass.accumulate = done > 0;
    std::copy_n(taps.weights.begin() + done, pass.taps, pass.weights);
    bench.run(pass);
  }
}

/// Dense, with `side[first]` as its first axis and the others after it in turn.
Array dense_floats(float* data, int channels, const std::array<int, 3>& side, int first = 0) {
  Array array{.data = reinterpret_cast<std::byte*>(data), .channels = channels};
  std::int64_t stride = sizeof(float);
  for (int axis = 2; axis >= 0; --axis) {
    array.side[axis] = side[(first + axis) % 3];
    array.stride[axis] = stride;
    stride *= array.side[axis];
  }
  array.channel_stride = stride;
  return array;
}

/// `first` holds the source and its border. The result has `margin` more voxels at each end.
Array filter_axes(const FilterPass& first, int rank, int margin, const FilterBench& bench,
                  const std::function<Taps(int axis)>& taps_along) {
  const Array& source = first.source;
  std::array<int, 3> padded{1, 1, 1};
  for (int axis = 3 - rank; axis < 3; ++axis) padded[axis] = source.side[axis] + 2 * margin;
  const std::int64_t voxels = element_count({padded[0], padded[1], padded[2]});
  const auto together = static_cast<int>(std::clamp<std::int64_t>(
      floats_filtered_together / voxels, 1, std::min(source.channels, FilterPass::max_channels)));
  float* result = bench.result(element_count({voxels, source.channels}));
  float* spare = bench.spare(voxels * together);

  for (int channel = 0; channel < source.channels; channel += together) {
    FilterPass pass = first;
    pass.source.channels = std::min(together, source.channels - channel);
    if (source.data != nullptr) {
      pass.source.data += channel * source.channel_stride;
    } else {
      pass.first_noise = channel * source.channel_stride;
    }
    if (rank == 2) {
      std::swap(pass.source.side[0], pass.source.side[1]);
      std::swap(pass.source.stride[0], pass.source.stride[1]);
    }
    std::array<int, 3> side{source.side[0], source.side[1], source.side[2]};
    for (int axis = 3 - rank; axis < 3; ++axis) {
      pass.target = axis == 1 ? spare : result + channel * voxels;
      pass.outputs = side[axis] = padded[axis];
      pass.start = -margin;
      run_taps(pass, taps_along(axis), bench);
      pass.source = dense_floats(pass.target, pass.source.channels, side, axis + 1);
      pass.first_noise = 0;
    }
  }

  Array inner = dense_floats(result, source.channels, padded);
  inner.data = address_of(inner, rank == 3 ? margin : 0, margin, margin);
  std::copy_n(source.side, 3, inner.side);
  return inner;
}

}  // namespace

Array blur_noise(const NoiseField& field, const FilterBench& bench) {
  FilterPass first{.source = dense_floats(nullptr, field.rank, field.side),
                   .noise_key = noise_key(field.seed),
                   .border = field.border};
  for (std::int64_t& stride : first.source.stride) stride /= sizeof(float);
  first.source.channel_stride /= sizeof(float);
  // To SciPy's filters, these pairs of names mean the same.
  if (field.border == BorderMode::constant) first.border = BorderMode::grid_constant;
  if (field.border == BorderMode::wrap) first.border = BorderMode::grid_wrap;
  return filter_axes(first, field.rank, 0, bench, [&](int axis) {
    return gaussian_taps(field.sigma[axis], field.truncate, field.side[axis], first.border);
  });
}

Array spline_coefficients(const Array& source, int rank, BorderMode border, float fill,
                          const FilterBench& bench) {
  const bool levels_off = border == BorderMode::nearest || border == BorderMode::grid_constant;
  const bool mirrored = border == BorderMode::constant || border == BorderMode::wrap;
  const int margin = (levels_off ? spline_reach : 0) + 2;
  const FilterPass first{
      .source = source, .border = mirrored ? BorderMode::mirror : border, .fill = fill};
  return filter_axes(first, rank, margin, bench, [](int /*axis*/) { return spline_taps(); });
}

}  // namespace framewell::warp
