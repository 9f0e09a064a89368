#include <memory>
#include <vector>

#include "warp/preparation.hpp"
#include "warp/row_reader.hpp"

namespace framewell {

Frame to_rgb(const Frame& frame) {
  warp::check_on_host(frame);
  frame.wait();
  const warp::Source source = warp::source_of(frame);
  const std::size_t width = frame.width();
  std::vector<int> columns(width);
  for (int x = 0; x < frame.width(); ++x) columns[x] = stored_index(source.x, x);
  warp::RowReader reader(source, columns);

  auto pixels = std::make_shared<std::vector<std::uint8_t>>(width * frame.height() * 3);
  // Rounding a channel at a time vectorises, and interleaving at the same time would not.
  std::vector<std::uint8_t> planar(width * 3);
  for (int y = 0; y < frame.height(); ++y) {
    const warp::ColorRow& colors = reader.read(stored_index(source.y, y));
    std::uint8_t* bytes = planar.data();
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const float* values = colors[channel].data();
      for (std::size_t x = 0; x < width; ++x) {
        bytes[channel * width + x] = warp::to_byte(values[x] * 255);
      }
    }
    std::uint8_t* packed = pixels->data() + y * width * 3;
    for (std::size_t x = 0; x < width; ++x) {
      for (std::size_t channel = 0; channel < 3; ++channel) *packed++ = bytes[channel * width + x];
    }
  }
  const FrameView view{.format = PixelFormat::rgb,
                       .width = frame.width(),
                       .height = frame.height(),
                       .planes = {Plane{pixels->data()}}};
  return Frame(view, std::move(pixels));
}

}  // namespace framewell
