#include <algorithm>
#include <climits>

#include <framewell/video.hpp>

#include "core/fail.hpp"
#include "core/pixel_layout.hpp"
#include "video/decoder.hpp"
#include "video/ffmpeg_log.hpp"
#include "video/image_parts.hpp"

namespace framewell {
namespace {

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string_view format_name(ImageFormat format) {
  return format == ImageFormat::jpeg ? "JPEG" : "PNG";
}

ImageInfo image_header(std::string_view image) {
  if (image.starts_with(video::jpeg_signature)) return video::jpeg_header(image);
  if (image.starts_with(video::png_signature)) return video::png_header(image);
  fail(ErrorCode::unsupported, "the picture is {}",
       image.empty() ? "empty" : "neither a JPEG nor a PNG; convert it to one");
}

video::Owned<AVPacket> bare_packet(std::string_view image, ImageFormat format) {
  using namespace video;
  const std::string bare = format == ImageFormat::jpeg ? bare_jpeg(image) : bare_png(image);
  Owned<AVPacket> packet = own(av_packet_alloc());
  check(av_new_packet(packet.get(), static_cast<int>(std::min<std::size_t>(bare.size(), INT_MAX))),
        ErrorCode::limit_exceeded, "FFmpeg cannot hold so long an image");
  std::ranges::copy(bare, packet->data);
  return packet;
}

}  // namespace

ImageInfo inspect_image(std::span<const std::byte> image, const DecodeOptions& options) {
  const ImageInfo info = image_header(as_text(image));
  const std::int64_t pixels = std::int64_t{info.width} * info.height;
  if (pixels == 0) {
    fail(ErrorCode::damaged_data, "the {} is damaged: it states a size of {}x{}",
         format_name(info.format), info.width, info.height);
  }
  if (options.max_pixels && pixels > *options.max_pixels) {
    fail(ErrorCode::limit_exceeded, "a picture of {}x{} is past the limit of {} pixels; shrink it",
         info.width, info.height, *options.max_pixels);
  }
  check_frame_size(info.width, info.height);
  return info;
}

Frame decode_image(std::span<const std::byte> image, const DecodeOptions& options) {
  using namespace video;
  const ImageInfo header = inspect_image(image, options);
  const Owned<AVPacket> packet = bare_packet(as_text(image), header.format);
  const Log no_log;
  const LogScope scope(no_log, "", false);
  const Owned<AVCodecParameters> codec = own(avcodec_parameters_alloc());
  codec->codec_type = AVMEDIA_TYPE_VIDEO;
  codec->codec_id = header.format == ImageFormat::jpeg ? AV_CODEC_ID_MJPEG : AV_CODEC_ID_PNG;
  const SourceInfo info{.still = true};
  Decoder decoder(*codec, {1, 1}, info, {}, nullptr, nullptr, no_log);
  // FFmpeg may find another header where it loses its way in damaged data.
  decoder.limit_pixels(std::int64_t{header.width} * header.height);
  decoder.send(packet.get());
  std::optional<Decoded> decoded = decoder.receive();
  if (decoder.lacked_feature()) {
    fail(ErrorCode::unsupported,
         "FFmpeg does not decode this kind of {}; save it again in 8-bit RGB",
         format_name(header.format));
  }
  if (!decoded || decoder.take_damage()) {
    fail(ErrorCode::damaged_data, "the {} is damaged{}", format_name(header.format),
         LogScope::detail());
  }
  return std::move(decoded->frame);
}

}  // namespace framewell
