#include "fuzz/packed/small_file.hpp"

#include <random>

#include <framewell/pack_file.hpp>

namespace framewell::fuzz {

void write_small_file(const Packer& packer, const std::filesystem::path& path, unsigned seed) {
  std::minstd_rand random(seed);
  const auto below = [&](int end) { return static_cast<int>(random() / 8 % end); };
  const int width = 1 + below(below(4) == 0 ? 140 : 16);
  FrameView view{
      .format = static_cast<PixelFormat>(below(static_cast<int>(PixelFormat::bayer_gbrg16) + 1)),
      .width = width,
      .height = 1 + below(160 / width)};
  std::vector<std::uint8_t> bytes(std::max<std::int64_t>(unpacked_bytes(view), 9000));
  view.planes[0].data = bytes.data();

  PackWriter writer(packer, path,
                    {.pack = {.codec = static_cast<Codec>(std::max(below(5) - 2, 0)),
                              .checksum = below(2) == 0,
                              .chunk_bytes = 4096},
                     .key_interval = 1 + below(3),
                     .metadata = {25, "a", {{"b", "c"}}}});
  for (int records = 1 + below(4); records > 0; --records) {
    const int grain = 1 << below(9);
    for (int changes = below(200); changes > 0; --changes) {
      bytes[below(static_cast<int>(unpacked_bytes(view)))] = below(grain);
    }
    if (below(5) == 0) {
      writer.write(BytesView{bytes.data(), below(9000)});
    } else {
      writer.write(Frame(view));
    }
  }
  writer.close();
}

}  // namespace framewell::fuzz
