#include "video/demuxer.hpp"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
}

#include <algorithm>
#include <climits>
#include <vector>

#include "core/fail.hpp"
#include "core/pixel_layout.hpp"
#include "video/ffmpeg_log.hpp"
#include "video/image_parts.hpp"
#include "video/wait.hpp"

namespace framewell::video {
namespace {

using namespace std::chrono_literals;

/// Probing decodes a frame before its size can be checked. It learns enough without a larger one.
constexpr int max_probed_pixels = 8192 * 4352;

/// What a source may open besides itself. So no playlist or redirection reaches a local file.
const char* protocols_for(Transport transport) {
  if (transport == Transport::file) return "none";
  return transport == Transport::http ? "http,https,httpproxy,tcp,tls,crypto" : "tcp,tls";
}

std::string network_failure(int status) {
  switch (status) {
    case AVERROR_HTTP_UNAUTHORIZED:
    case AVERROR_HTTP_FORBIDDEN:
      return "the server denied access; check the user name and password";
    case AVERROR_HTTP_NOT_FOUND:
      return "the server has no such stream; check the path";
    case AVERROR(ECONNREFUSED):
      return "the connection was refused; check the address and port";
    case AVERROR(EIO):
      return "the connection failed; check the host's name" + LogScope::detail();
    case AVERROR_EOF:
      return "the server closed the connection without sending video";
    case AVERROR_INVALIDDATA:
      return "the server sent no video that FFmpeg can read" + LogScope::detail();
    default:
      return status_text(status) + LogScope::detail();
  }
}

bool is_refusal(int status) {
  return status == AVERROR_HTTP_UNAUTHORIZED || status == AVERROR_HTTP_FORBIDDEN ||
         status == AVERROR(EINVAL) || status == AVERROR_PROTOCOL_NOT_FOUND;
}

/// For a file that did not open, where its name tells why.
void refuse_by_name(const std::string& path) {
  if (av_match_ext(path.c_str(), "m3u8,m3u,mpd,ffconcat,sdp") != 0) {
    fail(ErrorCode::unreadable_source,
         "local playlists are refused, since they can open any file; name its videos, or its URL");
  }
  if (av_match_ext(path.c_str(), "yuv,rgb,nv12") != 0) {
    fail(ErrorCode::unreadable_source,
         "raw video does not state its size; wrap it with `ffmpeg -f rawvideo -video_size WxH "
         "-pixel_format FORMAT -i FILE -c copy video.nut`");
  }
}

/// FFmpeg follows tags that point at each other for hours, and cannot be cancelled meanwhile.
void tame_jpeg(AVPacket& packet) {
  check(av_packet_make_writable(&packet), ErrorCode::out_of_memory, "reading a JPEG");
  blank_exif({reinterpret_cast<char*>(packet.data), static_cast<std::size_t>(packet.size)});
}

}  // namespace

bool named_as_image(const std::filesystem::path& path) {
  return av_match_ext(path.filename().c_str(),
                      "avif,bmp,exr,jfif,jp2,jpe,jpeg,jpg,jxl,pam,pbm,pgm,png,pnm,ppm,tga,tif,tiff,"
                      "webp") != 0;
}

Demuxer::Demuxer(const Address& address, const SourceOptions& options)
    : transport_(address.transport),
      location_(address.location),
      timeout_(std::min<std::chrono::milliseconds>(options.timeout, 24h * 365)),
      cancel_requested_(options.cancelled),
      info_{.name = address.name},
      packet_(own(av_packet_alloc())) {
  restart_timeout();
  open();

  const bool sized = io_ && avio_size(io_.get()) > 0;
  if (transport_ == Transport::file) {
    const bool motion_jpeg = av_match_ext(location_.c_str(), "mjpg,mjpeg") != 0;
    info_.still = named_as_image(location_) || (holds_images() && !motion_jpeg);
  } else {
    info_.still = sized && holds_images();
    info_.live = format_is("hls,dash") ? format_->duration <= 0 : !sized && !states_length();
  }
  if (!info_.still && !untimed()) probe();
  select_stream();

  if (info_.still) {
    info_.frame_count = 1;
  } else if (!untimed()) {
    const AVRational average = stream_->avg_frame_rate;
    const AVRational rate =
        average.num > 0 ? average : av_guess_frame_rate(format_.get(), stream_, nullptr);
    // Without a rate FFmpeg offers the clock's, such as RTP's 90,000.
    if (rate.num > 0 && rate.den > 0 && av_q2d(rate) < 10'000) info_.frame_rate = av_q2d(rate);
    info_.frame_count = stream_->nb_frames;
  }
}

Demuxer::~Demuxer() {
  // Closing tells an RTSP camera to stop, which a dead one must not hold up.
  cancel_requested_ = nullptr;
  deadline_ = Clock::now() + 200ms;
}

void Demuxer::open() {
  const AVIOInterruptCB callback{interrupt, this};
  const bool file = transport_ == Transport::file;
  Dictionary options;
  if (!file) {
    options.set("timeout", std::to_string(std::min<std::int64_t>(timeout_ / 1us, INT_MAX)));
  }
  if (transport_ == Transport::rtsp) {
    options.set("rtsp_transport", "tcp");
    options.set("allowed_media_types", "video");
  } else if (!io_) {
    // Opened here, since FFmpeg would take a % or * in an image's name for a pattern.
    options.set("protocol_whitelist", file ? "file" : protocols_for(transport_));
    AVIOContext* io = nullptr;
    const int status = avio_open2(&io, (file ? file_url(location_) : location_).c_str(),
                                  AVIO_FLAG_READ, &callback, options.get());
    io_.reset(io);
    if (file && !cancelled_) check(status, ErrorCode::unreadable_source, "cannot open it");
    check_open(status);
  }
  options.set("protocol_whitelist", protocols_for(transport_));
  const std::string hint =
      file ? "file" + std::filesystem::path(location_).extension().string() : location_;
  AVFormatContext* format = own(avformat_alloc_context()).release();
  format->interrupt_callback = callback;
  format->pb = io_.get();
  const int status = avformat_open_input(&format, hint.c_str(), nullptr, options.get());
  format_.reset(format);
  if (file && status < 0) refuse_by_name(location_);
  check_open(status);
  // These show any text file as a terminal would.
  if (format_is("tty,bin,xbin,adf,idf")) check_open(AVERROR_INVALIDDATA);
}

void Demuxer::probe() {
  std::vector<Dictionary> options(format_->nb_streams);
  std::vector<AVDictionary*> entries;
  for (unsigned i = 0; i < format_->nb_streams; ++i) {
    const AVCodecParameters& codec = *format_->streams[i]->codecpar;
    if (codec.width > 0 && codec.height > 0) check_frame_size(codec.width, codec.height);
    options[i].set("max_pixels", std::to_string(max_probed_pixels));
    entries.push_back(*options[i].get());
  }
  // A camera's frames pile up meanwhile.
  if (info_.live) format_->max_analyze_duration = AV_TIME_BASE / 2;
  restart_timeout();
  const int status = avformat_find_stream_info(format_.get(), entries.data());
  for (std::size_t i = 0; i < entries.size(); ++i) *options[i].get() = entries[i];
  check_interruption(ErrorCode::unreadable_source);
  check_open(status);
}

void Demuxer::select_stream() {
  const int best = av_find_best_stream(format_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (best < 0 || (format_->streams[best]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) {
    fail(ErrorCode::unreadable_source, "it holds no video{}", LogScope::detail());
  }
  keep_only(best);
  const AVCodecParameters& codec = *stream_->codecpar;
  if (codec.width > 0 && codec.height > 0) check_frame_size(codec.width, codec.height);
}

void Demuxer::keep_only(int index) {
  stream_ = format_->streams[index];
  for (unsigned i = 0; i < format_->nb_streams; ++i) {
    if (format_->streams[i] != stream_) format_->streams[i]->discard = AVDISCARD_ALL;
  }
}

AVPacket* Demuxer::read() {
  int status = 0;
  do {
    av_packet_unref(packet_.get());
    // FFmpeg polls only when it has to wait, which a busy stream never makes it do.
    status = interrupt(this) != 0 ? AVERROR_EXIT : av_read_frame(format_.get(), packet_.get());
    timed_out_ |= status == AVERROR(ETIMEDOUT) || (io_ && io_->error == AVERROR(ETIMEDOUT));
    check_interruption(ErrorCode::deadline_exceeded);
  } while (status == AVERROR(EAGAIN) || (status >= 0 && packet_->stream_index != stream_->index));
  if (status >= 0) {
    if (packet_->pos >= 0) last_packet_ = {packet_->pos, packet_->size};
    if (stream_->codecpar->codec_id == AV_CODEC_ID_MJPEG) tame_jpeg(*packet_);
    return packet_.get();
  }

  if (io_ && io_->error < 0) status = io_->error;
  const bool unsized = transport_ != Transport::file && (!io_ || avio_size(io_.get()) <= 0);
  // FFmpeg takes the close of an HTTP stream with no stated length for a failure.
  if (status != AVERROR_EOF && !(unsized && status == AVERROR(EIO))) {
    failure_ = Error(ErrorCode::io, status_text(status) + LogScope::detail());
  } else if (!info_.live && ends_midway()) {
    failure_ = Error(ErrorCode::io, "its last packet is incomplete");
  }
  return nullptr;
}

// Seeking misses the first frames of some formats, so the container is opened anew.
void Demuxer::rewind() {
  const int index = stream_->index;
  const AVCodecID codec = stream_->codecpar->codec_id;
  format_.reset();
  last_packet_.reset();
  if (transport_ != Transport::file) {
    io_.reset();
  } else if ((io_->seekable & AVIO_SEEKABLE_NORMAL) == 0 || avio_seek(io_.get(), 0, SEEK_SET) < 0) {
    fail(ErrorCode::io, "it cannot be read again, so it cannot loop; name a file, not a pipe");
  }
  restart_timeout();
  open();
  // Probing decodes several frames on the CPU, which would make the next one late.
  if (index < static_cast<int>(format_->nb_streams) &&
      format_->streams[index]->codecpar->codec_id == codec) {
    return keep_only(index);
  }
  probe();
  select_stream();
}

bool Demuxer::states_length() const {
  if (transport_ != Transport::http) return false;
  // A live MP4 has a duration too, of the fragments so far, but no index.
  if (format_is("mp4")) return format_->nb_streams > 0 && format_->streams[0]->nb_frames > 0;
  return format_->duration > 0;
}

bool Demuxer::ends_midway() const {
  if (!io_ || !last_packet_) return false;
  // A pipe has no size.
  const std::int64_t end = std::max(avio_size(io_.get()), avio_tell(io_.get()));
  const std::int64_t left = end - last_packet_->position;
  if (format_is("yuv4mpegpipe")) return left > last_packet_->size;
  std::int64_t unit = 0;
  if (!format_is("mpegts") || av_opt_get_int(format_->priv_data, "ts_packetsize", 0, &unit) < 0) {
    return false;
  }
  // FFmpeg's positions are not at the start of DVB's 204-byte packets.
  return (unit == 188 || unit == 192) && left % unit != 0;
}

Orientation Demuxer::orientation() const {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVCodecParameters& codec = *stream_->codecpar;
  const AVPacketSideData* tag = av_packet_side_data_get(
      codec.coded_side_data, codec.nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* matrix = tag != nullptr ? tag->data : nullptr;
#else
  const std::uint8_t* matrix = av_stream_get_side_data(stream_, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  if (matrix == nullptr) return {};
  return orientation_of(reinterpret_cast<const std::int32_t*>(matrix));
}

bool Demuxer::untimed() const {
  return info_.live && (format_is("mpjpeg,mjpeg") || holds_images());
}

bool Demuxer::joins_midway() const { return info_.live || format_is("mpegts,mpeg,h264,hevc"); }

bool Demuxer::format_is(const char* names) const {
  return av_match_name(format_->iformat->name, names) != 0;
}

bool Demuxer::holds_images() const {
  return format_is("image2") || std::string_view(format_->iformat->name).ends_with("_pipe");
}

void Demuxer::restart_timeout() {
  if (transport_ != Transport::file) deadline_ = Clock::now() + timeout_;
}

void Demuxer::extend_timeout(Clock::duration time) {
  if (transport_ != Transport::file) deadline_ += time;
}

void Demuxer::check_open(int status) {
  if (status >= 0) return;
  timed_out_ |= status == AVERROR(ETIMEDOUT) || Clock::now() >= deadline_;
  check_interruption(ErrorCode::unreadable_source);
  LogScope::check_picture_size();
  if (transport_ != Transport::file) {
    if (is_refusal(status)) throw Refusal(network_failure(status));
    throw Error(ErrorCode::unreadable_source, network_failure(status));
  }
  fail(ErrorCode::unreadable_source, "it is cut off, damaged, or not a video or an image{}",
       LogScope::detail());
}

void Demuxer::check_interruption(ErrorCode timeout_code) const {
  if (cancelled_) fail(ErrorCode::cancelled, "reading was cancelled");
  if (timed_out_) {
    fail(timeout_code, "no video came within {:g} s; check the camera, or raise the timeout",
         milliseconds(timeout_) / 1000);
  }
}

int Demuxer::interrupt(void* demuxer) noexcept {
  Demuxer& self = *static_cast<Demuxer*>(demuxer);
  self.cancelled_ = self.cancelled_ || is_cancelled(self.cancel_requested_);
  self.timed_out_ |= Clock::now() >= self.deadline_;
  return self.cancelled_ || self.timed_out_ ? 1 : 0;
}

}  // namespace framewell::video
