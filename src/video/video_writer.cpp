#include <algorithm>
#include <cmath>
#include <cstring>

#include <framewell/video.hpp>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "video/encoder.hpp"
#include "video/ffmpeg_log.hpp"
#include "video/scaler.hpp"

namespace framewell {

using namespace video;

namespace {

constexpr int max_encoder_threads = 4;

/// The usual frame rates divide it, and it fits MPEG-4's 16 bits.
constexpr int ticks_a_second = 60'000;
/// Matroska counts in milliseconds.
constexpr double shortest_gap = 0.001;
/// Containers have few bits for one frame's duration.
constexpr double longest_gap = 600;

Owned<AVFormatContext> make_muxer(const std::filesystem::path& path) {
  AVFormatContext* muxer = nullptr;
  if (av_match_ext(path.c_str(), "mp4,mkv,mov,avi,ts") == 0) {
    fail(ErrorCode::invalid_argument, "cannot write {}: name it .mp4, .mkv, .mov, .avi or .ts",
         path.string());
  }
  const std::string extension = path.extension().string();
  if (avformat_alloc_output_context2(&muxer, nullptr, nullptr, extension.c_str()) < 0) {
    fail(ErrorCode::unsupported, "this FFmpeg cannot write {} files", extension);
  }
  return Owned<AVFormatContext>(muxer);
}

AVRational checked_rate(double frame_rate) {
  if (!std::isfinite(frame_rate) || frame_rate < 0) {
    fail(ErrorCode::invalid_argument, "{} is not a frame rate", frame_rate);
  }
  // MPEG-4 has 16 bits for the rate's numerator.
  return av_d2q(frame_rate == 0 ? 25 : std::clamp(frame_rate, 0.01, 1000.0), 65535);
}

}  // namespace

class VideoWriter::Impl {
 public:
  Impl(const std::filesystem::path& path, double frame_rate)
      : path_(path), rate_(checked_rate(frame_rate)), muxer_(make_muxer(path)), file_(path) {
    muxer_->pb = file_.io();
  }

  void write(const Frame& frame, double time) {
    if (!std::isfinite(time)) fail(ErrorCode::invalid_argument, "{} is not a frame's time", time);
    Owned<AVFrame> picture = rgb_picture(frame);
    if (!encoder_) start(picture->width, picture->height);
    picture = to_yuv_.convert(*fit(std::move(picture)), encoder_->pix_fmt, encoder_->width,
                              encoder_->height, SWS_BILINEAR);
    picture->pts = stamp(time);
    encode(picture.get());
  }

  void finish() {
    // An empty file is no video.
    if (!encoder_) return file_.discard();
    try {
      encode(nullptr);
      file_.check(av_write_trailer(muxer_.get()));
      muxer_->pb = nullptr;
      file_.close();
    } catch (const Error&) {
      // The other kinds play up to where they stop, but these need their index.
      if (av_match_ext(path_.c_str(), "mp4,mov") != 0) file_.discard();
      throw;
    }
  }

 private:
  std::int64_t stamp(double time) {
    const double tick = av_q2d(encoder_->time_base);
    if (!origin_) {
      origin_ = time;
      return 0;
    }
    const double last = static_cast<double>(last_stamp_) * tick;
    const double shown = std::clamp(time - *origin_, last + shortest_gap, last + longest_gap);
    if (std::abs(time - *origin_ - last) > longest_gap) origin_ = time - shown;
    return last_stamp_ = std::max<std::int64_t>(std::llround(shown / tick), last_stamp_ + 1);
  }

  void start(int width, int height) {
    const bool h264 = avcodec_find_encoder_by_name("libx264") != nullptr;
    // Players need 4:2:0, and that needs even sides.
    auto encoder = make_encoder(h264 ? "libx264" : "mpeg4", AV_PIX_FMT_YUV420P, width + width % 2,
                                height + height % 2);
    // AVI has a place for each tick.
    const bool avi = av_match_ext(path_.c_str(), "avi") != 0;
    encoder->time_base = avi ? av_inv_q(rate_) : AVRational{1, ticks_a_second};
    // Reordered frames at uneven times would give an MP4 the wrong length.
    encoder->max_b_frames = 0;
    encoder->framerate = rate_;
    encoder->colorspace = AVCOL_SPC_SMPTE170M;
    encoder->color_range = AVCOL_RANGE_MPEG;
    encoder->thread_count = std::min(os::core_count(), max_encoder_threads);
    if (muxer_->oformat->flags & AVFMT_GLOBALHEADER) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    Dictionary options;
    if (h264) {
      options.set("preset", "veryfast");
      // Or the stream would state the ticks as its frame rate. The frames keep their times.
      options.set("x264-params", "force-cfr=1");
    } else {
      fix_quality(*encoder, 3);
    }
    const std::string what =
        fmt::format("cannot encode {} at {}x{}", path_.string(), width, height);
    check(avcodec_open2(encoder.get(), nullptr, options.get()), ErrorCode::unsupported, what);

    AVStream* stream =
        muxer_->nb_streams > 0 ? muxer_->streams[0] : avformat_new_stream(muxer_.get(), nullptr);
    if (stream == nullptr) throw std::bad_alloc();
    stream->time_base = encoder->time_base;
    stream->avg_frame_rate = rate_;
    check(avcodec_parameters_from_context(stream->codecpar, encoder.get()), ErrorCode::internal,
          what);
    width_ = width;
    height_ = height;
    encoder_ = std::move(encoder);
    header_status_ = avformat_write_header(muxer_.get(), nullptr);
  }

  /// Centres the picture in the first frame's size, on black.
  Owned<AVFrame> fit(Owned<AVFrame> picture) {
    const double scale = std::min(1.0 * width_ / picture->width, 1.0 * height_ / picture->height);
    const int width = std::max(1, static_cast<int>(std::lround(picture->width * scale)));
    const int height = std::max(1, static_cast<int>(std::lround(picture->height * scale)));
    if (width != picture->width || height != picture->height) {
      picture = resize_.convert(*picture, AV_PIX_FMT_RGB24, width, height, SWS_BILINEAR);
    }
    if (width == encoder_->width && height == encoder_->height) return picture;

    Owned<AVFrame> canvas = allocate_picture(AV_PIX_FMT_RGB24, encoder_->width, encoder_->height);
    const std::int64_t pitch = canvas->linesize[0];
    std::memset(canvas->data[0], 0, pitch * canvas->height);
    std::uint8_t* corner =
        canvas->data[0] + (height_ - height) / 2 * pitch + (width_ - width) / 2 * 3;
    for (std::int64_t y = 0; y < height; ++y) {
      std::memcpy(corner + y * pitch, picture->data[0] + y * picture->linesize[0], width * 3);
    }
    return canvas;
  }

  void encode(const AVFrame* picture) {
    file_.check(header_status_);
    file_.check(avcodec_send_frame(encoder_.get(), picture));
    const Owned<AVPacket> packet = own(av_packet_alloc());
    for (;;) {
      const int status = avcodec_receive_packet(encoder_.get(), packet.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
      file_.check(status);
      packet->duration = av_rescale_q(1, av_inv_q(rate_), encoder_->time_base);
      av_packet_rescale_ts(packet.get(), encoder_->time_base, muxer_->streams[0]->time_base);
      file_.check(av_interleaved_write_frame(muxer_.get(), packet.get()));
    }
  }

  std::filesystem::path path_;
  AVRational rate_;
  Owned<AVFormatContext> muxer_;
  OutputFile file_;
  Owned<AVCodecContext> encoder_;
  Scaler resize_;
  Scaler to_yuv_;
  int width_ = 0;
  int height_ = 0;
  int header_status_ = 0;
  std::optional<double> origin_;
  std::int64_t last_stamp_ = 0;
};

VideoWriter::VideoWriter(const std::filesystem::path& path, double frame_rate) {
  const LogScope scope;
  impl_ = std::make_unique<Impl>(path, frame_rate);
}

VideoWriter::VideoWriter(VideoWriter&&) noexcept = default;

VideoWriter& VideoWriter::operator=(VideoWriter&& other) noexcept {
  VideoWriter replaced(std::move(other));
  impl_.swap(replaced.impl_);
  return *this;
}

VideoWriter::~VideoWriter() {
  try {
    close();
  } catch (const std::exception&) {
    // Those who want to know call close().
  }
}

void VideoWriter::write(const Frame& frame, double time) {
  if (!impl_) fail(ErrorCode::invalid_argument, "the video is already closed");
  const LogScope scope;
  impl_->write(frame, time);
}

void VideoWriter::close() {
  if (!impl_) return;
  const LogScope scope;
  const std::unique_ptr<Impl> closing = std::move(impl_);
  closing->finish();
}

}  // namespace framewell
