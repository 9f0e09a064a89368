#include "warp/row_reader.hpp"

#include "core/fail.hpp"
#include "warp/sampler.hpp"

namespace framewell::warp {
namespace {

template <bool yuv>
void convert(const ColorTransform transform, const ColorRow& samples, float* __restrict red,
             float* __restrict green, float* __restrict blue) {
  for (std::size_t index = 0; index < samples[0].size(); ++index) {
    const Color color =
        to_color<yuv>(transform, samples[0][index], samples[1][index], samples[2][index]);
    red[index] = color[0];
    green[index] = color[1];
    blue[index] = color[2];
  }
}

}  // namespace

ColorRow make_row(std::size_t pixels) {
  return {std::vector<float>(pixels), std::vector<float>(pixels), std::vector<float>(pixels)};
}

RowReader::RowReader(const Source& source, std::span<const int> columns)
    : source_(source),
      columns_(columns.begin(), columns.end()),
      samples_(make_row(columns.size())),
      colors_(make_row(columns.size())) {
  for (int component = 0; component < 3; ++component) {
    offsets_[component].reserve(columns.size());
    for (const int column : columns) {
      const std::int64_t index = sample_index(source.x, component, column);
      offsets_[component].push_back(index * source.x.steps[component]);
    }
  }
}

template <typename Format>
void RowReader::read_as(int row) {
  for (int component = 0; component < 3; ++component) {
    const std::byte* start = row_start(source_, component, row);
    if (start == gathered_rows_[component]) continue;  // Two rows of 4:2:0 share their chroma.
    gathered_rows_[component] = start;
    float* sample = samples_[component].data();
    for (const std::int64_t offset : offsets_[component]) {
      *sample++ = load<typename Format::Sample>(start + offset);
    }
  }
  convert<Format::yuv>(source_.color, samples_, colors_[0].data(), colors_[1].data(),
                       colors_[2].data());
}

template <typename Format>
void RowReader::read_mosaic(int row) {
  const Source source = source_;  // So that the stores cannot be taken to change it.
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Color color = color_at<Format>(source, columns_[index], row);
    for (int channel = 0; channel < 3; ++channel) colors_[channel][index] = color[channel];
  }
}

const ColorRow& RowReader::read(int row) {
  with_encoding(source_.encoding, [&]<typename Format>(Format) {
    if constexpr (Format::mosaic) {
      read_mosaic<Format>(row);
    } else {
      read_as<Format>(row);
    }
  });
  return colors_;
}

void check_on_host(const Frame& frame) {
  if (frame.empty()) fail(ErrorCode::invalid_argument, "the frame is empty");
  if (frame.view().location.on_gpu()) {
    fail(ErrorCode::invalid_argument, "the frame lies on a GPU; copy it to the host first");
  }
}

}  // namespace framewell::warp
