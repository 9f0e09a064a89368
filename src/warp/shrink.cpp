#include "warp/shrink.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "core/fail.hpp"
#include "core/pixel_layout.hpp"
#include "warp/preparation.hpp"
#include "warp/row_reader.hpp"

namespace framewell {
namespace {

/// The samples that each pixel covers along one axis. All have as many, some with no weight.
struct Coverage {
  /// A sample spans 2^`shift` of the `from` pixels.
  Coverage(int from, int shift, int to) : firsts(to) {
    const double extent = std::ldexp(from, -shift);
    const auto edge = [&](int pixel) { return extent * pixel / to; };
    for (int pixel = 0; pixel < to; ++pixel) {
      firsts[pixel] = static_cast<int>(edge(pixel));
      taps = std::max(taps, static_cast<int>(std::ceil(edge(pixel + 1))) - firsts[pixel]);
    }
    for (int pixel = 0; pixel < to; ++pixel) {
      firsts[pixel] = std::min(firsts[pixel], static_cast<int>(std::ceil(extent)) - taps);
      for (int sample = firsts[pixel]; sample < firsts[pixel] + taps; ++sample) {
        const double shared =
            std::min(sample + 1.0, edge(pixel + 1)) - std::max<double>(sample, edge(pixel));
        weights.push_back(static_cast<float>(std::max(shared, 0.0) * to / extent));
      }
    }
  }

  int taps = 0;
  std::vector<int> firsts;
  std::vector<float> weights;
};

/// Averages a plane's rows first, which vectorises and leaves few samples to average across.
template <typename Sample>
class PlaneShrinker {
 public:
  PlaneShrinker(const FrameView& view, int plane, PixelSize size)
      : plane_(view.planes[plane]),
        across_(view.width, plane == 0 ? 0 : layout_of(view.format).chroma_shift_x, size.width),
        down_(view.height, plane == 0 ? 0 : layout_of(view.format).chroma_shift_y, size.height),
        row_(plane_size(view, plane).row_bytes / sizeof(Sample)) {}

  void move_to(int y) {
    std::ranges::fill(row_, 0);
    for (int tap = 0; tap < down_.taps; ++tap) {
      const float weight = down_.weights[y * down_.taps + tap];
      if (weight == 0) continue;
      add(reinterpret_cast<const Sample*>(origin() + (down_.firsts[y] + tap) * plane_.pitch),
          weight, row_.data());
    }
  }

  /// The component that begins at `start` in the plane's first row, and repeats each `step` bytes.
  void read(const std::byte* start, int step, std::vector<float>& means) const {
    const float* samples = row_.data() + (start - origin()) / sizeof(Sample);
    const std::size_t stride = step / sizeof(Sample);
    const std::size_t taps = across_.taps;
    for (std::size_t x = 0; x < means.size(); ++x) {
      const float* covered = samples + across_.firsts[x] * stride;
      float sum = 0;
      for (std::size_t tap = 0; tap < taps; ++tap) {
        sum += across_.weights[x * taps + tap] * covered[tap * stride];
      }
      means[x] = sum;
    }
  }

 private:
  const std::byte* origin() const { return static_cast<const std::byte*>(plane_.data); }

  void add(const Sample* samples, float weight, float* __restrict sums) const {
    const std::size_t count = row_.size();
    for (std::size_t x = 0; x < count; ++x) sums[x] += weight * static_cast<float>(samples[x]);
  }

  Plane plane_;
  Coverage across_;
  Coverage down_;
  std::vector<float> row_;
};

/// Only the means are converted, and not every pixel. `stored` has no rotation.
template <typename Format>
void shrink_as(const FrameView& stored, const warp::Source& source, PixelSize size,
               std::uint8_t* colors) {
  const int count = layout_of(stored.format).planes;
  std::vector<PlaneShrinker<typename Format::Sample>> planes;
  planes.reserve(count);
  for (int plane = 0; plane < count; ++plane) planes.emplace_back(stored, plane, size);
  warp::ColorRow means = warp::make_row(size.width);
  for (int y = 0; y < size.height; ++y) {
    for (auto& plane : planes) plane.move_to(y);
    for (int index = 0; index < 3; ++index) {
      planes[std::min(index, count - 1)].read(source.origins[index], source.x.steps[index],
                                              means[index]);
    }
    const warp::ColorTransform transform = source.color;
    for (int x = 0; x < size.width; ++x) {
      const warp::Color color =
          warp::to_color<Format::yuv>(transform, means[0][x], means[1][x], means[2][x]);
      for (const float channel : color) *colors++ = warp::to_byte(channel * 255);
    }
  }
}

}  // namespace

Frame shrink_to_rgb(const Frame& frame, int longest_side) {
  if (longest_side < 1) {
    fail(ErrorCode::invalid_argument, "longest_side is {}; ask for at least 1", longest_side);
  }
  warp::check_on_host(frame);
  const FrameView& view = frame.view();
  const double scale = static_cast<double>(longest_side) / std::max(view.width, view.height);
  if (scale >= 1) return to_rgb(frame);
  // A mosaic's neighbours are of other colours, and floats may be past white or NaN.
  const PixelLayout& layout = layout_of(view.format);
  if (layout.mosaic || layout.sample_bytes == 4) return shrink_to_rgb(to_rgb(frame), longest_side);

  frame.wait();
  const auto shrunk = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(side * scale)));
  };
  const PixelSize size{shrunk(view.width), shrunk(view.height)};
  FrameView stored = view;
  stored.rotation = 0;
  stored.mirrored = false;
  const warp::Source source = warp::source_of(Frame(stored));
  const auto pixels =
      std::make_shared<std::vector<std::uint8_t>>(std::size_t{3} * size.width * size.height);
  warp::with_encoding(source.encoding, [&]<typename Format>(Format) {
    shrink_as<Format>(stored, source, size, pixels->data());
  });
  const Frame small({.format = PixelFormat::rgb,
                     .width = size.width,
                     .height = size.height,
                     .planes = {Plane{pixels->data()}},
                     .rotation = view.rotation,
                     .mirrored = view.mirrored},
                    pixels);
  return view.rotation == 0 && !view.mirrored ? small : to_rgb(small);
}

}  // namespace framewell
