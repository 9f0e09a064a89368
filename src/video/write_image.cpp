#include <framewell/video.hpp>

#include "core/fail.hpp"
#include "video/encoder.hpp"
#include "video/ffmpeg_log.hpp"
#include "video/scaler.hpp"

namespace framewell {

void write_image(const std::filesystem::path& path, const Frame& frame) {
  using namespace video;
  const LogScope scope;
  const bool jpeg = av_match_ext(path.c_str(), "jpg,jpeg") != 0;
  if (!jpeg && av_match_ext(path.c_str(), "png") == 0) {
    fail(ErrorCode::invalid_argument, "cannot write {}: name it .png or .jpg", path.string());
  }
  Owned<AVFrame> picture = rgb_picture(frame);
  // Full chroma keeps thin coloured lines sharp.
  const AVPixelFormat format = jpeg ? AV_PIX_FMT_YUVJ444P : AV_PIX_FMT_RGB24;
  const auto encoder = make_encoder(jpeg ? "mjpeg" : "png", format, frame.width(), frame.height());
  if (jpeg) {
    picture = Scaler().convert(*picture, format, frame.width(), frame.height(),
                               SWS_POINT | SWS_FULL_CHR_H_INP);
    encoder->color_range = AVCOL_RANGE_JPEG;
    fix_quality(*encoder, 2);
  }

  const std::string what = "cannot encode " + path.string();
  const Owned<AVPacket> packet = own(av_packet_alloc());
  check(avcodec_open2(encoder.get(), nullptr, nullptr), ErrorCode::unsupported, what);
  check(avcodec_send_frame(encoder.get(), picture.get()), ErrorCode::internal, what);
  check(avcodec_send_frame(encoder.get(), nullptr), ErrorCode::internal, what);
  check(avcodec_receive_packet(encoder.get(), packet.get()), ErrorCode::internal, what);

  OutputFile file(path);
  avio_write(file.io(), packet->data, packet->size);
  try {
    file.close();
  } catch (const Error&) {
    file.discard();
    throw;
  }
}

}  // namespace framewell
