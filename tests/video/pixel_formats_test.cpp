#include "video/pixel_formats.hpp"

#include <random>

#include "core/pixel_layout.hpp"
#include "video/fixture.hpp"
#include "video/picture.hpp"
#include "warp/preparation.hpp"

namespace framewell::test {
namespace {

using video::Owned;

bool is_mosaic(const AVPixFmtDescriptor& layout) {
  return (layout.flags & AV_PIX_FMT_FLAG_BAYER) != 0;
}

Owned<AVFrame> blank_picture(AVPixelFormat format, int width, int height) {
  Owned<AVFrame> picture = video::allocate_picture(format, width, height);
  std::fill_n(picture->buf[0]->data, picture->buf[0]->size, 0);
  return picture;
}

Frame frame_of(const AVFrame& picture) {
  video::Scaler scaler;
  return video::host_frame(video::own(av_frame_clone(&picture)), {}, scaler);
}

/// By the frame's own description of itself. Components are Y, U and V, or R, G, B and A.
std::uint32_t sample_at(const FrameView& view, int component, int x, int y) {
  const PixelLayout& layout = layout_of(view.format);
  const int plane = std::min(component, layout.planes - 1);
  if (plane > 0) {
    x >>= layout.chroma_shift_x;
    y >>= layout.chroma_shift_y;
  }
  if (layout.name.starts_with("bgr") && component < 3) component = 2 - component;
  const int index = layout.planes == 2 && plane > 0 ? 2 * x + component - 1
                                                    : x * layout.samples + component - plane;
  std::uint32_t sample = 0;
  std::memcpy(&sample,
              static_cast<const char*>(view.planes[plane].data) + y * view.planes[plane].pitch +
                  index * layout.sample_bytes,
              layout.sample_bytes);
  return sample;
}

/// Fills a picture with noise, and expects each sample at its own place in the frame.
void expect_every_sample(const AVPixFmtDescriptor& layout, int width, int height) {
  const Owned<AVFrame> picture = blank_picture(av_pix_fmt_desc_get_id(&layout), width, height);
  const auto shift = [](int component, int log2) { return component % 3 == 0 ? 0 : log2; };
  std::mt19937 random(1);
  std::map<std::pair<int, int>, std::vector<std::uint32_t>> lines;
  for (int component = 0; component < layout.nb_components; ++component) {
    for (int y = 0; y < AV_CEIL_RSHIFT(height, shift(component, layout.log2_chroma_h)); ++y) {
      auto& line = lines[{component, y}];
      line.resize(AV_CEIL_RSHIFT(width, shift(component, layout.log2_chroma_w)));
      for (std::uint32_t& sample : line) sample = random() >> (32 - layout.comp[component].depth);
      av_write_image_line2(line.data(), picture->data, picture->linesize, &layout, 0, y, component,
                           static_cast<int>(line.size()), sizeof(std::uint32_t));
    }
  }
  const Frame frame = frame_of(*picture);
  const PixelLayout& ours = layout_of(frame.view().format);
  const int kept = ours.yuv() ? 3 : ours.samples;
  const int components = std::min<int>(kept, layout.nb_components);
  EXPECT_EQ(video::conversion_loss(*picture).empty(), components == layout.nb_components);

  const int depth = layout.comp[0].depth;
  const int bits = frame.view().bits != 0       ? frame.view().bits
                   : ours.name.ends_with("_10") ? 10
                                                : 8 * ours.sample_bytes;
  ASSERT_EQ(bits, frame.view().format == PixelFormat::p010 ? 16 : depth);
  for (int component = 0; component < components; ++component) {
    for (int pixel = 0; pixel < width * height; ++pixel) {
      const int x = pixel % width;
      const int y = pixel / width;
      const auto& line = lines[{component, y >> shift(component, layout.log2_chroma_h)}];
      ASSERT_EQ(sample_at(frame.view(), component, x, y) >> (bits - depth),
                line[x >> shift(component, layout.log2_chroma_w)])
          << "component " << component << " at " << x << "," << y;
    }
  }
}

TEST(PixelFormats, EachOfEightBitsOrMoreKeepsItsSamplesOrSaysWhatIsLost) {
  int formats = 0;
  for (const auto* layout = av_pix_fmt_desc_next(nullptr); layout != nullptr;
       layout = av_pix_fmt_desc_next(layout)) {
    const AVPixelFormat format = av_pix_fmt_desc_get_id(layout);
    if (layout->comp[0].depth < 8 || is_mosaic(*layout) || format == AV_PIX_FMT_PAL8 ||
        sws_isSupportedInput(format) == 0 ||
        video::conversion_loss(*blank_picture(format, 2, 2)).find("converted") !=
            std::string::npos) {
      continue;
    }
    SCOPED_TRACE(layout->name);
    expect_every_sample(*layout, 16, 8);
    expect_every_sample(*layout, 13, 7);
    ++formats;
  }
  EXPECT_GT(formats, 120);
}

TEST(PixelFormats, MosaicsKeepTheirSamplesAndLookAsFfmpegShowsThem) {
  for (const char* pattern : {"rggb", "bggr", "grbg", "gbrg"}) {
    for (const std::string depth : {"8", "16le", "16be"}) {
      const std::string name = std::string("bayer_") + pattern + depth;
      SCOPED_TRACE(name);
      const Owned<AVFrame> picture = blank_picture(av_get_pix_fmt(name.c_str()), 16, 12);
      std::generate_n(picture->buf[0]->data, picture->buf[0]->size, std::mt19937(2));
      const Frame frame = frame_of(*picture);
      EXPECT_THAT(name, testing::StartsWith(std::string(to_string(frame.view().format))));
      EXPECT_EQ(video::conversion_loss(*picture), "");

      const Frame ours = to_rgb(frame);
      const Frame theirs =
          frame_of(*video::Scaler().convert(*picture, AV_PIX_FMT_RGB24, 16, 12, SWS_POINT));
      // FFmpeg truncates, and does not interpolate its outermost two pixels.
      for (int y = 2; y < 10; ++y) {
        for (int x = 2; x < 14; ++x) ASSERT_LE(distance(pixel(ours, x, y), pixel(theirs, x, y)), 1);
      }
      if (depth != "16be") continue;
      const std::uint8_t* last = picture->data[0] + 11 * picture->linesize[0] + 30;
      EXPECT_EQ(sample_at(frame.view(), 0, 15, 11), last[0] * 256U + last[1]);
    }
  }
}

TEST(PixelFormats, APaletteLosesOnlyTheAlphaThatItsPixelsUse) {
  const Owned<AVFrame> picture = blank_picture(AV_PIX_FMT_PAL8, 3, 2);
  reinterpret_cast<std::uint32_t*>(picture->data[1])[0] = 0xFF102030;
  EXPECT_EQ(video::conversion_loss(*picture), "");
  picture->data[0][picture->linesize[0] + 2] = 1;
  EXPECT_EQ(video::conversion_loss(*picture), "the alpha of its pal8 pixels is dropped");
}

TEST(PixelFormats, AnotherColourSpaceIsALoss) {
  const Owned<AVFrame> picture = blank_picture(AV_PIX_FMT_XYZ12LE, 4, 4);
  EXPECT_EQ(frame_of(*picture).view().format, PixelFormat::rgb16);
  EXPECT_EQ(video::conversion_loss(*picture), "its xyz12le pixels are converted to rgb48le");
}

}  // namespace
}  // namespace framewell::test
