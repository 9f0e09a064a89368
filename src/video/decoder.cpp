#include "video/decoder.hpp"

#include <algorithm>
#include <utility>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "core/pixel_layout.hpp"
#include "video/demuxer.hpp"
#include "video/ffmpeg_log.hpp"
#include "video/nal_units.hpp"
#include "video/pixel_formats.hpp"
#include "video/wait.hpp"

namespace framewell::video {
namespace {

/// Each thread holds pictures of its own, and many sources share the cores.
constexpr int max_threads = 4;

/// NVDEC allocates at a format's first pictures.
constexpr int opening_pictures = 2;
/// It frees the last format's surfaces once those have all come out: at most 16 that wait, and one
/// that is being copied.
constexpr int settling_pictures = 18;

/// Ends a turn and a measurement, also those that FFmpeg's callback began, when the call ends.
struct EndOfCall {
  ContextTurns::Turn& turn;
  Meter::Ticket& measuring;
  ~EndOfCall() {
    turn.reset();
    measuring.reset();
  }
};

std::string describe(const AVCodecContext& codec) {
  const char* format = av_get_pix_fmt_name(codec.sw_pix_fmt);
  return fmt::format("{}x{} {} {}", codec.width, codec.height, format != nullptr ? format : "",
                     avcodec_get_name(codec.codec_id));
}

}  // namespace

Decoder::Decoder(const AVCodecParameters& parameters, AVRational time_base, const SourceInfo& info,
                 const Presentation& presentation, const std::shared_ptr<Device>& gpu,
                 std::function<bool()> cancelled, Log log)
    : parameters_(own(avcodec_parameters_alloc())),
      time_base_(time_base),
      info_(info),
      presentation_(presentation),
      log_(std::move(log)),
      gpu_(gpu),
      cancelled_(std::move(cancelled)) {
  check(avcodec_parameters_copy(parameters_.get(), &parameters), ErrorCode::internal,
        "setting up the decoder");
  if (gpu) open_on_gpu(gpu);
  if (!codec_) open_on_cpu();
}

// The members that hold NVDEC's memory go before the measurement does.
Decoder::~Decoder() {
  if (!nvdec_) return;
  if (has_opened_) take_turn([end = gpu_deadline()] { return Clock::now() >= end; });
  measuring_ = measure(*gpu_, Overhead::decoders);
}

bool Decoder::take_turn(const std::function<bool()>& give_up) {
  Meter* const meter = gpu_->surroundings().meter;
  if (meter == nullptr || turn_) return true;
  turn_ = meter->turns().for_decoder(give_up);
  return turn_ != nullptr;
}

void Decoder::measure_if_settling() {
  if (!nvdec_ || pictures_to_settle_ == 0 || measuring_) return;
  measuring_ = measure(*gpu_, Overhead::decoders);
}

void Decoder::open_on_gpu(const std::shared_ptr<Device>& gpu) {
  const AVCodecID id = parameters_->codec_id;
  const AVCodec* decoder = Nvdec::decoder_for(id);
  if (decoder == nullptr) {
    return report_cpu(fmt::format("FFmpeg has no NVDEC decoder for {}", avcodec_get_name(id)));
  }
  if (id == AV_CODEC_ID_H264) {
    h264_.emplace(std::span(parameters_->extradata, parameters_->extradata_size));
  }
  if (Meter* meter = gpu->surroundings().meter) metered_ = meter->add_decoder();
  try {
    const Meter::Ticket measuring = measure(*gpu, Overhead::decoders);
    nvdec_ = std::make_unique<Nvdec>(gpu, info_.name);
    open(*decoder, true);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_lost) throw;
    nvdec_.reset();
    report_cpu(error.what());
  }
}

void Decoder::open_on_cpu() {
  const AVCodecID id = parameters_->codec_id;
  const AVCodec* decoder = avcodec_find_decoder(id);
  // FFmpeg's own AV1 decoder only drives hardware.
  if (decoder == nullptr || std::string_view(decoder->name) == "av1") {
    throw Refusal(
        fmt::format("this FFmpeg cannot decode {}; convert it to H.264", avcodec_get_name(id)));
  }
  open(*decoder, false);
}

void Decoder::open(const AVCodec& decoder, bool on_gpu) {
  Owned<AVCodecContext> codec = own(avcodec_alloc_context3(&decoder));
  LogScope::adopt(*codec);
  check(avcodec_parameters_to_context(codec.get(), parameters_.get()), ErrorCode::internal,
        "setting up the decoder");
  codec->opaque = this;
  codec->pkt_timebase = time_base_;
  codec->flags |= AV_CODEC_FLAG_UNALIGNED;  // Or a crop on the left is rounded.
  if (on_gpu) {
    nvdec_->attach(*codec);
    codec->get_format = choose_format;
  } else if (info_.still) {
    codec->get_buffer2 = allocate;
    // Or half a JPEG passes for a whole one.
    if (decoder.id == AV_CODEC_ID_MJPEG) codec->err_recognition |= AV_EF_EXPLODE;
    // Or a PNG whose data stops early does.
    if (decoder.id == AV_CODEC_ID_PNG) codec->discard_damaged_percentage = 0;
  } else {
    codec->thread_count = std::min(os::core_count(), max_threads);
    // Each frame thread would delay a camera by a frame.
    if (info_.live) codec->thread_type = FF_THREAD_SLICE;
  }
  check(avcodec_open2(codec.get(), &decoder, nullptr), ErrorCode::unreadable_source,
        fmt::format("the {} decoder does not open", decoder.name));
  codec_ = std::move(codec);
}

void Decoder::send(const AVPacket* packet) {
  const EndOfCall end{turn_, measuring_};
  measure_if_settling();
  ++packets_;
  if (h264_ && packet != nullptr) h264_->see(std::span(packet->data, packet->size));
  int status = avcodec_send_packet(codec_.get(), packet);
  if (std::exchange(declined_, false)) {
    report_cpu(fmt::format("NVDEC cannot decode this {} stream exactly{}", describe(*codec_),
                           LogScope::detail()));
    // This decoder goes on without NVDEC, but on one thread, and not at all for AV1.
    if (packets_ == 1 || codec_->codec_id == AV_CODEC_ID_AV1) {
      open_on_cpu();
      nvdec_.reset();
      status = avcodec_send_packet(codec_.get(), packet);
    }
  }
  note(status);
}

void Decoder::restart(const AVPacket& packet) {
  // After a flush FFmpeg opens NVDEC anew for H.264, and draining gives a burst of pictures.
  if (has_shown_ && is_idr(*parameters_, packet)) return send(&packet);
  restart_at_ = own(av_packet_clone(&packet));
  send(nullptr);
}

std::optional<Decoded> Decoder::receive() {
  std::optional<Decoded> decoded = next_picture();
  if (decoded || !restart_at_) return decoded;
  avcodec_flush_buffers(codec_.get());
  has_shown_ = false;
  flushed_ = true;
  send(std::exchange(restart_at_, nullptr).get());
  return next_picture();
}

std::optional<Decoded> Decoder::next_picture() {
  const EndOfCall end{turn_, measuring_};
  measure_if_settling();
  Owned<AVFrame> picture = own(av_frame_alloc());
  // A failure uses up one packet, of which each thread holds at most one.
  for (int attempt = 0; attempt <= max_threads; ++attempt) {
    const int status = avcodec_receive_frame(codec_.get(), picture.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) break;
    note(status);
    if (status < 0) continue;
    damaged_ |= picture->decode_error_flags != 0 || (picture->flags & AV_FRAME_FLAG_CORRUPT) != 0;
    has_shown_ = true;
    if (pictures_to_settle_ > 0) --pictures_to_settle_;
    const std::int64_t timestamp = picture->best_effort_timestamp;
    if (picture->format == AV_PIX_FMT_CUDA) {
      return Decoded{nvdec_->take(std::move(picture), presentation_), timestamp};
    }
    std::string loss = conversion_loss(*picture);
    return Decoded{host_frame(std::move(picture), presentation_, scaler_), timestamp,
                   std::move(loss)};
  }
  return std::nullopt;
}

bool Decoder::take_damage() { return std::exchange(damaged_, false); }

void Decoder::note(int status) {
  if (gave_up_) fail(ErrorCode::cancelled, "reading was cancelled");
  if (status >= 0) return;
  if (refused_width_ != 0) check_frame_size(refused_width_, refused_height_);
  if (info_.still) LogScope::check_picture_size();
  if (status == AVERROR(ENOMEM)) check(status, ErrorCode::out_of_memory, "decoding");
  // FFmpeg gives this for every failed CUDA call, and the stream tells whether the GPU is lost.
  if (status == AVERROR_EXTERNAL && nvdec_) nvdec_->check_device();
  lacked_feature_ |= status == AVERROR_PATCHWELCOME;
  // The pictures just after a flush may refer to ones before it.
  damaged_ |= has_shown_ || !flushed_;
}

void Decoder::report_cpu(std::string_view reason) {
  if (std::exchange(reported_cpu_, true)) return;
  log_.warning("{}: decoding on the CPU: {}", info_.name, reason);
}

/// Called again, with CUDA no longer on offer, if NVDEC fails to open.
AVPixelFormat Decoder::choose_format(AVCodecContext* codec, const AVPixelFormat* offered) noexcept {
  Decoder& self = *static_cast<Decoder*>(codec->opaque);
  if (self.refuse_size(codec->width, codec->height)) return AV_PIX_FMT_NONE;
  self.gave_up_ =
      self.gave_up_ || !self.take_turn([&self] { return is_cancelled(self.cancelled_); });
  if (self.gave_up_) return AV_PIX_FMT_NONE;
  self.pictures_to_settle_ =
      std::exchange(self.has_opened_, true) ? settling_pictures : opening_pictures;
  self.measure_if_settling();
  const bool faithful = Nvdec::faithful(*codec) && !(self.h264_ && self.h264_->needs_cpu());
  for (; *offered != AV_PIX_FMT_NONE; ++offered) {
    if (*offered == AV_PIX_FMT_CUDA && faithful) return *offered;
    if ((av_pix_fmt_desc_get(*offered)->flags & AV_PIX_FMT_FLAG_HWACCEL) == 0) break;
  }
  self.declined_ = true;
  return *offered;
}

int Decoder::allocate(AVCodecContext* codec, AVFrame* picture, int flags) noexcept {
  Decoder& self = *static_cast<Decoder*>(codec->opaque);
  if (std::int64_t{codec->width} * codec->height > self.most_pixels_) return AVERROR_INVALIDDATA;
  if (self.refuse_size(codec->width, codec->height)) return AVERROR(ERANGE);
  return avcodec_default_get_buffer2(codec, picture, flags);
}

bool Decoder::refuse_size(int width, int height) noexcept {
  if (std::max(width, height) <= limits::frame_side) return false;
  refused_width_ = width;
  refused_height_ = height;
  return true;
}

}  // namespace framewell::video
