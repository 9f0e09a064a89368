#include "video/repack.hpp"

#include <algorithm>
#include <vector>

#include "core/pixel_layout.hpp"

namespace framewell::video {
namespace {

/// FFmpeg's description of a mosaic shares a sample's bits out among three colours.
const AVPixFmtDescriptor& samples_of(AVPixelFormat format) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
  if ((layout.flags & AV_PIX_FMT_FLAG_BAYER) == 0) return layout;
  const bool big_endian = (layout.flags & AV_PIX_FMT_FLAG_BE) != 0;
  return *av_pix_fmt_desc_get(big_endian ? AV_PIX_FMT_GRAY16BE : AV_PIX_FMT_GRAY16LE);
}

template <typename Word>
Frame repack_as(const AVFrame& picture, FrameView view) {
  const AVPixFmtDescriptor& from = samples_of(static_cast<AVPixelFormat>(picture.format));
  const PixelLayout& to = layout_of(view.format);
  const auto words = std::make_shared<std::vector<Word>>(dense_bytes(view) / sizeof(Word));
  std::array<const std::uint8_t*, 4> planes{};
  std::copy_n(picture.data, planes.size(), planes.begin());
  std::vector<std::uint32_t> line(view.width);

  Word* row = words->data();
  for (int plane = 0; plane < to.planes; ++plane) {
    const PlaneSize size = plane_size(view, plane);
    const int width = static_cast<int>(size.row_bytes / sizeof(Word)) / to.samples;
    // Chroma of a shape that we lack is repeated.
    const int shift_x = plane == 0 ? 0 : from.log2_chroma_w - to.chroma_shift_x;
    const int shift_y = plane == 0 ? 0 : from.log2_chroma_h - to.chroma_shift_y;
    for (int y = 0; y < size.rows; ++y, row += size.row_bytes / sizeof(Word)) {
      for (int sample = 0; sample < to.samples; ++sample) {
        av_read_image_line2(line.data(), planes.data(), picture.linesize, &from, 0, y >> shift_y,
                            plane + sample, AV_CEIL_RSHIFT(width, shift_x), 0, sizeof(line[0]));
        for (int x = 0; x < width; ++x) {
          row[x * to.samples + sample] = static_cast<Word>(line[x >> shift_x]);
        }
      }
    }
  }
  view.planes = {Plane{words->data()}};
  return Frame(view, words);
}

}  // namespace

Frame repack(const AVFrame& picture, FrameView view) {
  const int bytes = layout_of(view.format).sample_bytes;
  if (bytes == 1) return repack_as<std::uint8_t>(picture, view);
  return bytes == 2 ? repack_as<std::uint16_t>(picture, view)
                    : repack_as<std::uint32_t>(picture, view);
}

}  // namespace framewell::video
