#include "video/encoder.hpp"

#include <cstring>

#include "core/fail.hpp"
#include "video/ffmpeg_log.hpp"

namespace framewell::video {

Owned<AVFrame> rgb_picture(const Frame& frame) {
  const FrameView& view = frame.view();
  if (frame.empty() || view.format != PixelFormat::rgb || view.location.on_gpu() ||
      view.rotation != 0 || view.mirrored) {
    fail(ErrorCode::invalid_argument,
         "only an upright RGB frame in host memory can be written; use Runtime::to_rgb");
  }
  frame.wait();
  Owned<AVFrame> picture = allocate_picture(AV_PIX_FMT_RGB24, view.width, view.height);
  const auto* pixels = static_cast<const std::uint8_t*>(view.planes[0].data);
  for (std::int64_t y = 0; y < view.height; ++y) {
    std::memcpy(picture->data[0] + y * picture->linesize[0], pixels + y * view.planes[0].pitch,
                view.width * 3);
  }
  return picture;
}

Owned<AVCodecContext> make_encoder(const char* name, AVPixelFormat format, int width, int height) {
  const AVCodec* codec = avcodec_find_encoder_by_name(name);
  if (codec == nullptr) fail(ErrorCode::unsupported, "this FFmpeg has no {} encoder", name);
  Owned<AVCodecContext> encoder = own(avcodec_alloc_context3(codec));
  LogScope::adopt(*encoder);
  encoder->pix_fmt = format;
  encoder->width = width;
  encoder->height = height;
  encoder->time_base = {1, 1};
  return encoder;
}

void fix_quality(AVCodecContext& encoder, int quantiser) {
  encoder.qmin = quantiser;
  encoder.qmax = quantiser;
}

OutputFile::OutputFile(const std::filesystem::path& path) : name_(path.string()) {
  AVIOContext* io = nullptr;
  check(avio_open(&io, file_url(name_).c_str(), AVIO_FLAG_WRITE));
  io_.reset(io);
}

void OutputFile::check(int status) const {
  if (io_ && io_->error < 0) status = io_->error;
  if (status < 0) fail(ErrorCode::io, "cannot write {}: {}", name_, status_text(status));
}

void OutputFile::close() {
  avio_flush(io_.get());
  check(0);
  check(avio_close(io_.release()));
}

void OutputFile::discard() const {
  std::error_code ignored;
  const std::filesystem::path written = std::filesystem::canonical(name_, ignored);
  if (std::filesystem::is_regular_file(written, ignored)) std::filesystem::remove(written, ignored);
}

}  // namespace framewell::video
