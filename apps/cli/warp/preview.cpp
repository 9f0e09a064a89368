#include "cli/warp/preview.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/warp/augmentation.hpp"

namespace framewell::cli {
namespace {

constexpr double shortest_preview = 512;
constexpr double longest_preview = 2048;
constexpr double grid_cells = 16;
constexpr std::array<std::uint8_t, 3> grid_color{0, 230, 255};

/// Narrows the transform to the slice that is shown, and stretches that to the preview's size,
/// which it returns.
std::array<std::int64_t, 2> focus_on_slice(Transform& transform, const Picture& input) {
  const std::vector<AxisGrid> grid = grid_of(transform, input.sides());
  Shape sides = output_shape(transform, input.sides());
  const std::size_t first = sides.size() == 3 && !input.nifti ? 1 : 0;
  if (sides.size() == 3) {
    const int across = input.nifti ? 2 : 0;
    Shape corner(3);
    corner[across] = std::exchange(sides[across], 1) / 2;
    transform.steps.emplace_back(steps::Patch{sides, corner});
  }
  const auto length = [&](std::size_t axis) {
    return static_cast<double>(grid[axis].side) * grid[axis].step * transform.spacing[axis];
  };
  const double pixels =
      std::clamp(static_cast<double>(std::ranges::max(sides)), shortest_preview, longest_preview);
  const double scale = pixels / std::max(length(first), length(first + 1));
  for (const std::size_t axis : {first, first + 1}) {
    sides[axis] = std::max<std::int64_t>(1, std::llround(length(axis) * scale));
  }
  transform.steps.emplace_back(steps::Resize{sides});
  return {sides[first], sides[first + 1]};
}

/// Which cell of the input's grid each pixel shows, or -1 outside the input.
std::vector<std::int64_t> grid_cells_of(const Warper& warper, const Transform& transform,
                                        const Shape& sides) {
  Shape shape = output_shape(transform, sides);
  shape.insert(shape.begin(), std::ssize(sides));
  const Array array(DataType::float32, shape);
  warper.coordinates(transform, sides, array.output());

  double cell = 0;
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    cell = std::max(cell, static_cast<double>(sides[axis]) * transform.spacing[axis] / grid_cells);
  }
  const std::span<float> coordinates = array.elements<float>();
  std::vector<std::int64_t> cells(coordinates.size() / sides.size());
  for (std::size_t index = 0; index < coordinates.size(); ++index) {
    const std::size_t axis = index / cells.size();
    const double half = static_cast<double>(sides[axis]) / 2;
    const double from_centre = coordinates[index] + 0.5 - half;
    std::int64_t& number = cells[index % cells.size()];
    // The centre lies within a cell, so that a middle slice does not run along a wall.
    number = number >= 0 && std::abs(from_centre) <= half
                 ? number * 64 + 32 + std::llround(from_centre * transform.spacing[axis] / cell)
                 : -1;
  }
  return cells;
}

/// Bytes are shown as they are, unless they are all so dark as to be labels.
ValueRange shown_levels(std::span<const float> values, DataType type) {
  ValueRange levels{HUGE_VAL, -HUGE_VAL};
  for (const double value : values) {
    if (std::isfinite(value))
      levels = {std::min(levels.least, value), std::max(levels.most, value)};
  }
  return type == DataType::uint8 && levels.most > 64 ? range_of(type) : levels;
}

}  // namespace

Picture preview_of(const Warper& warper, const Picture& input, Transform transform,
                   WarpOptions options) {
  transform.spacing.resize(input.sides().size(), 1);
  const auto [rows, columns] = focus_on_slice(transform, input);
  const std::vector<std::int64_t> cells = grid_cells_of(warper, transform, input.sides());

  // Colour is three channels of an image. Of any other, the first is shown.
  const bool color = !input.nifti && input.channel_count() >= 3 && input.channel_count() <= 4;
  const int channels = color ? 3 : 1;
  TensorView shown = input.array.input();
  if (input.channels == ChannelAxis::first) shown.shape.front() = channels;
  if (input.channels == ChannelAxis::last) shown.shape.back() = channels;
  Shape shape = output_shape(transform, input.sides());
  if (input.channels == ChannelAxis::first) shape.insert(shape.begin(), channels);
  if (input.channels == ChannelAxis::last) shape.push_back(channels);
  const Array slice(DataType::float32, shape);
  options.interpolation = Interpolation::linear;
  warper.warp(transform, shown, slice.output(), options);
  const std::span<float> values = slice.elements<float>();
  const ValueRange levels = shown_levels(values, input.array.type());

  // A NIfTI slice is shown as its viewers do, with i to the right and j upwards.
  Picture preview = input.nifti ? blank_image(DataType::uint8, columns, rows, 3)
                                : blank_image(DataType::uint8, rows, columns, 3);
  const std::span<std::uint8_t> pixels = preview.array.elements<std::uint8_t>();
  for (std::int64_t at = 0; at < rows * columns; ++at) {
    const std::int64_t row = at / columns;
    const std::int64_t column = at % columns;
    const bool on_line =
        (column > 0 && cells[at] != cells[at - 1]) || (row > 0 && cells[at] != cells[at - columns]);
    const std::int64_t to = input.nifti ? (columns - 1 - column) * rows + row : at;
    for (int channel = 0; channel < 3; ++channel) {
      const int from = channel % channels;
      const float value = values[input.channels == ChannelAxis::first ? from * rows * columns + at
                                                                      : at * channels + from];
      const double level = 255 * (value - levels.least) / (levels.most - levels.least);
      pixels[3 * to + channel] =
          on_line ? grid_color[channel] : std::lround(level > 0 ? std::min(level, 255.0) : 0);
    }
  }
  return preview;
}

}  // namespace framewell::cli
