#include "codec/file/fixture.hpp"

#include <random>

#include "core/os.hpp"
#include "core/pixel_layout.hpp"

namespace framewell::test {

std::string noise_bytes(std::int64_t size, unsigned seed) {
  std::minstd_rand random(seed + 1);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() >> 8);
  return bytes;
}

std::string scene_bytes(const FrameView& picture, int step) {
  std::string bytes = noise_bytes(unpacked_bytes(picture), 0);
  const int sample = layout_of(picture.format).sample_bytes;
  const std::int64_t row = plane_size(picture, 0).row_bytes;
  for (std::int64_t at = 0; at < std::ssize(bytes); ++at) {
    const std::int64_t x = at % row / sample;
    const std::int64_t y = at / row;
    const std::int64_t value = x / 2 + 3 * y + (bytes[at] & 3) + (y % 8 == 1 ? step : 0);
    bytes[at] = static_cast<char>(value >> (at % sample * 8));
  }
  return bytes;
}

Frame frame_of(FrameView picture, const std::string& bytes) {
  const auto owner = std::make_shared<std::vector<char>>(bytes.begin(), bytes.end());
  picture.planes = {Plane{owner->data()}};
  return Frame(picture, owner);
}

std::string text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string file_contents(const std::filesystem::path& path) {
  return os::read_file(path, 1 << 30, ErrorCode::io);
}

void PackFileTest::write_clip(int frames, int key_interval, const FrameView& picture,
                              const PackOptions& options) {
  PackWriter writer(*packer, path, {options, key_interval, {.frame_rate = 10, .source = "door"}});
  for (int step = 0; step < frames; ++step) writer.write(scene(picture, step));
  writer.close();
}

std::string PackFileTest::pixels(const Frame& frame) const {
  const Frame host =
      frame.view().location.on_gpu()
          ? Runtime::Impl::of(*runtime).site_for(frame.view().location).transfer.to_host(frame)
          : frame;
  const FrameView& view = host.view();
  std::string bytes;
  for (int plane = 0; plane < layout_of(view.format).planes; ++plane) {
    const PlaneSize size = plane_size(view, plane);
    const auto* const top = static_cast<const char*>(view.planes[plane].data);
    for (int y = 0; y < size.rows; ++y)
      bytes.append(top + y * view.planes[plane].pitch, size.row_bytes);
  }
  return bytes;
}

}  // namespace framewell::test
