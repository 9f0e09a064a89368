#include <algorithm>
#include <utility>
#include <vector>

#include "core/elements.hpp"
#include "warp/plan.hpp"
#include "warp/row_reader.hpp"

namespace framewell {
namespace {

using namespace warp;

/// Blends across the columns of the two rows that an output row lies between. Where the scale is
/// under 2, the next output row finds one or both already done.
class RowPair {
 public:
  explicit RowPair(const FramePlan& plan) : RowPair(plan, column_taps(plan)) {}

  void move_to(const Tap& y) {
    if (y.first == rows_[1]) {
      std::swap(rows_[0], rows_[1]);
      std::swap(colors_[0], colors_[1]);
    }
    fill(0, y.first);
    // With no weight the second row counts for nothing, whichever it is.
    if (y.weight != 0) fill(1, y.second);
  }

  const ColorRow& first() const { return colors_[0]; }
  const ColorRow& second() const { return colors_[1]; }

 private:
  struct ColumnTaps {
    std::vector<int> columns;  ///< Every first column, then every second one.
    std::vector<float> weights;
  };

  static ColumnTaps column_taps(const FramePlan& plan) {
    const std::size_t count = plan.x.end - plan.x.begin;
    ColumnTaps taps{std::vector<int>(2 * count), std::vector<float>(count)};
    for (int x = plan.x.begin; x < plan.x.end; ++x) {
      const Tap tap = tap_at(plan.source.x, coordinate_of(plan.x, x));
      const std::size_t index = x - plan.x.begin;
      taps.columns[index] = tap.first;
      taps.columns[count + index] = tap.second;
      taps.weights[index] = tap.weight;
    }
    return taps;
  }

  RowPair(const FramePlan& plan, ColumnTaps taps)
      : reader_(plan.source, taps.columns),
        weights_(std::move(taps.weights)),
        colors_{make_row(weights_.size()), make_row(weights_.size())} {}

  void fill(int slot, int row) {
    if (rows_[slot] == row) return;
    rows_[slot] = row;
    const ColorRow& read = reader_.read(row);
    const std::size_t count = weights_.size();
    for (int channel = 0; channel < 3; ++channel) {
      for (std::size_t x = 0; x < count; ++x) {
        colors_[slot][channel][x] = blend(read[channel][x], read[channel][count + x], weights_[x]);
      }
    }
  }

  RowReader reader_;
  std::vector<float> weights_;
  std::array<ColorRow, 2> colors_;
  std::array<int, 2> rows_{-1, -1};
};

void finish_row(const RowPair& pair, float weight, const ChannelMix mix, float* __restrict first,
                float* __restrict second, float* __restrict third) {
  const ColorRow& upper = pair.first();
  const ColorRow& lower = pair.second();
  for (std::size_t x = 0; x < upper[0].size(); ++x) {
    const Color channels =
        mix_channels(mix, blend({upper[0][x], upper[1][x], upper[2][x]},
                                {lower[0][x], lower[1][x], lower[2][x]}, weight));
    first[x] = channels[0];
    second[x] = channels[1];
    third[x] = channels[2];
  }
}

void warp_row(const FramePlan& plan, const ChannelMix& mix, int y, ColorRow& row) {
  for (int x = plan.x.begin; x < plan.x.end; ++x) {
    const Color channels = sample_region(plan, mix, x, y);
    for (int channel = 0; channel < 3; ++channel) row[channel][x] = channels[channel];
  }
}

void store_row(const std::vector<float>& values, const ImageTarget& target, std::int64_t offset) {
  const auto store = [&](auto* data, auto convert) {
    const std::int64_t stride = target.pixel_stride;
    for (std::size_t x = 0; x < values.size(); ++x) {
      data[offset + static_cast<std::int64_t>(x) * stride] = convert(values[x]);
    }
  };
  if (target.type == DataType::float32) {
    store(static_cast<float*>(target.data), [](float value) { return value; });
  } else if (target.type == DataType::float16) {
    store(static_cast<std::uint16_t*>(target.data), float_to_half);
  } else {
    store(static_cast<std::uint8_t*>(target.data), [](float value) { return to_byte(value); });
  }
}

}  // namespace

void prepare(const Frame& frame, const Preparation& preparation, const ImageTarget& target,
             int index, const Region& region) {
  check_on_host(frame);
  check_target(target);
  frame.wait();
  const FramePlan plan = plan_frame(frame, preparation, region);
  const ChannelMix mix = channel_mix(preparation);

  ColorRow margin;
  for (int channel = 0; channel < 3; ++channel) {
    margin[channel].assign(preparation.width, mix.padding[channel]);
  }
  ColorRow picture = margin;
  const std::vector<float> zeros(preparation.width);
  std::optional<RowPair> pair;
  if (!region) pair.emplace(plan);

  for (int y = 0; y < preparation.height; ++y) {
    if (covers(plan.y, y) && !pair) {
      warp_row(plan, mix, y, picture);
    } else if (covers(plan.y, y)) {
      const Tap tap = tap_at(plan.source.y, coordinate_of(plan.y, y));
      pair->move_to(tap);
      finish_row(*pair, tap.weight, mix, &picture[0][plan.x.begin], &picture[1][plan.x.begin],
                 &picture[2][plan.x.begin]);
    }
    const ColorRow& row = covers(plan.y, y) ? picture : margin;
    const int channels = std::max(preparation.channels, target.padded_channels);
    for (int channel = 0; channel < channels; ++channel) {
      store_row(
          channel < preparation.channels ? row[channel] : zeros, target,
          index * target.frame_stride + channel * target.channel_stride + y * target.row_stride);
    }
  }
}

}  // namespace framewell
