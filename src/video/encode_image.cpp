#include <algorithm>

#include <framewell/video.hpp>

#include "core/fail.hpp"
#include "video/encoder.hpp"
#include "video/ffmpeg_log.hpp"
#include "video/scaler.hpp"

namespace framewell {
namespace {

/// From here on, full chroma keeps thin coloured lines sharp.
constexpr int full_chroma_quality = 90;

/// libjpeg scales its tables by a percentage, and FFmpeg its own by eighths.
int quantiser_for(int quality) {
  const int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
  return std::clamp((percent + 4) / 8, 2, 31);
}

}  // namespace

std::vector<std::byte> encode_image(const Frame& frame, const EncodeOptions& options) {
  using namespace video;
  const bool jpeg = options.format == ImageFormat::jpeg;
  if (!jpeg && options.format != ImageFormat::png) {
    fail(ErrorCode::invalid_argument, "{} is not an image format",
         static_cast<int>(options.format));
  }
  if (options.quality < 1 || options.quality > 100) {
    fail(ErrorCode::invalid_argument, "the quality is {}; use a value from 1 to 100",
         options.quality);
  }
  const LogScope scope;
  Owned<AVFrame> picture = rgb_picture(frame);
  const bool full_chroma = options.quality >= full_chroma_quality;
  const AVPixelFormat yuv = full_chroma ? AV_PIX_FMT_YUVJ444P : AV_PIX_FMT_YUVJ420P;
  const auto encoder = make_encoder(jpeg ? "mjpeg" : "png", jpeg ? yuv : AV_PIX_FMT_RGB24,
                                    frame.width(), frame.height());
  if (jpeg) {
    // Without the last flag, swscale blends an odd width's last column with what lies past it.
    picture = Scaler().convert(*picture, yuv, frame.width(), frame.height(),
                               (full_chroma ? SWS_POINT : SWS_AREA) | SWS_FULL_CHR_H_INP);
    encoder->color_range = AVCOL_RANGE_JPEG;
    fix_quality(*encoder, quantiser_for(options.quality));
  }

  constexpr std::string_view what = "cannot encode the picture";
  const Owned<AVPacket> packet = own(av_packet_alloc());
  check(avcodec_open2(encoder.get(), nullptr, nullptr), ErrorCode::unsupported, what);
  check(avcodec_send_frame(encoder.get(), picture.get()), ErrorCode::internal, what);
  check(avcodec_send_frame(encoder.get(), nullptr), ErrorCode::internal, what);
  check(avcodec_receive_packet(encoder.get(), packet.get()), ErrorCode::internal, what);
  const auto bytes = std::as_bytes(std::span(packet->data, packet->size));
  return {bytes.begin(), bytes.end()};
}

void write_image(const std::filesystem::path& path, const Frame& frame) {
  using namespace video;
  const bool jpeg = av_match_ext(path.c_str(), "jpg,jpeg") != 0;
  if (!jpeg && av_match_ext(path.c_str(), "png") == 0) {
    fail(ErrorCode::invalid_argument, "cannot write {}: name it .png or .jpg", path.string());
  }
  const std::vector<std::byte> image =
      encode_image(frame, {.format = jpeg ? ImageFormat::jpeg : ImageFormat::png});

  const LogScope scope;
  OutputFile file(path);
  avio_write(file.io(), reinterpret_cast<const std::uint8_t*>(image.data()),
             static_cast<int>(image.size()));
  try {
    file.close();
  } catch (const Error&) {
    file.discard();
    throw;
  }
}

}  // namespace framewell
