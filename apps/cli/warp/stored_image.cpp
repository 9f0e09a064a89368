#include "cli/warp/stored_image.hpp"

extern "C" {
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <memory>

#include "cli/status.hpp"

namespace framewell::cli {
namespace {

void read_tiff_tags(AVIOContext* file, StoredImage& image) {
  constexpr unsigned sample_format_tag = 339;
  avio_seek(file, 0, SEEK_SET);
  const bool little = avio_r8(file) == 'I';
  const auto read16 = little ? avio_rl16 : avio_rb16;
  const auto read32 = little ? avio_rl32 : avio_rb32;
  avio_seek(file, 4, SEEK_SET);
  avio_seek(file, read32(file), SEEK_SET);
  for (unsigned left = read16(file); left > 0; --left) {
    const std::int64_t next = avio_tell(file) + 12;
    if (read16(file) == sample_format_tag) {
      avio_skip(file, 2);
      if (read32(file) > 2) avio_seek(file, read32(file), SEEK_SET);
      const unsigned format = read16(file);
      image.is_unsigned = format != 2 && format != 3;
    }
    avio_seek(file, next, SEEK_SET);
  }
  image.more_pages = read32(file) != 0;
}

/// FFmpeg gives every lossless one an alpha channel.
bool webp_has_alpha(AVIOContext* file) {
  avio_seek(file, 15, SEEK_SET);
  const int kind = avio_r8(file);  // The last letter of VP8X, VP8L or "VP8 ".
  avio_seek(file, kind == 'X' ? 20 : 24, SEEK_SET);
  return kind != ' ' && (avio_r8(file) & 0x10) != 0;
}

/// A progressive JPEG shows a whole picture after any of its scans.
bool lacks_last_scans(AVIOContext* file) {
  constexpr int progressive_marker = 0xC2;
  constexpr int end_marker = 0xD9;
  bool progressive = false;
  avio_seek(file, 0, SEEK_SET);
  for (int before = 0, byte = 0; avio_feof(file) == 0; before = byte) {
    byte = avio_r8(file);
    if (before != 0xFF || byte < 0xC0 || byte == 0xFF) continue;
    if (byte == end_marker) return false;
    progressive |= byte == progressive_marker;
    // A segment may hold a thumbnail, with an end of its own. 0xD0 to 0xD8 start no segment.
    if (byte < 0xD0 || byte > end_marker) avio_skip(file, std::max(avio_rb16(file), 2U) - 2);
  }
  return progressive;
}

}  // namespace

StoredImage stored_image(const std::filesystem::path& path) {
  const auto check = [](int status) {
    if (status < 0) refuse("its header is damaged");
  };
  av_log_set_level(AV_LOG_QUIET);  // Its first reading has said all that there is to say.
  // Opened here, since FFmpeg would take a % or * in the name for a pattern.
  AVIOContext* file = nullptr;
  check(avio_open(&file, ("file:" + path.string()).c_str(), AVIO_FLAG_READ));
  const std::unique_ptr<AVIOContext*, decltype(&avio_closep)> file_closer(&file, avio_closep);
  AVFormatContext* format = avformat_alloc_context();
  if (format == nullptr) throw std::bad_alloc();
  const std::unique_ptr<AVFormatContext*, decltype(&avformat_close_input)> format_closer(
      &format, avformat_close_input);
  format->pb = file;
  const std::string hint = "file" + path.extension().string();
  check(avformat_open_input(&format, hint.c_str(), nullptr, nullptr));
  const int stream = av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  check(stream);
  const AVCodecParameters& codec = *format->streams[stream]->codecpar;

  StoredImage image;
  if (codec.codec_id == AV_CODEC_ID_MJPEG) {
    if (lacks_last_scans(file)) refuse("it is cut off");
  } else if (codec.codec_id == AV_CODEC_ID_WEBP) {
    image.alpha = webp_has_alpha(file);
  } else {
    check(avformat_find_stream_info(format, nullptr));
    const AVPixFmtDescriptor* layout =
        av_pix_fmt_desc_get(static_cast<AVPixelFormat>(codec.format));
    if (layout == nullptr) refuse("its kind of pixels is unknown");
    image.bits = layout->comp[0].depth;
    image.alpha = layout->nb_components % 2 == 0;
    if (codec.codec_id == AV_CODEC_ID_TIFF) read_tiff_tags(file, image);
  }
  return image;
}

}  // namespace framewell::cli
