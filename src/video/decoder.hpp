#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/log.hpp"
#include "device/meter.hpp"
#include "video/h264.hpp"
#include "video/nvdec.hpp"
#include "video/picture.hpp"

namespace framewell::video {

struct Decoded {
  Frame frame;
  std::int64_t timestamp = AV_NOPTS_VALUE;
  std::string loss;  ///< See SourceInfo::conversion_loss.
};

/// Packets to frames: on `gpu` where NVDEC can, and otherwise on the CPU. Call it inside a
/// LogScope.
class Decoder {
 public:
  /// `gpu` may be null. `info` must outlive it.
  Decoder(const AVCodecParameters& parameters, AVRational time_base, const SourceInfo& info,
          const Presentation& presentation, const std::shared_ptr<Device>& gpu,
          std::function<bool()> cancelled, Log log);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  /// A still of more pixels is not allocated, and counts as damage.
  void limit_pixels(std::int64_t most) { most_pixels_ = most; }

  /// Only once receive() has given nothing. Null marks the end.
  void send(const AVPacket* packet);
  /// In place of send(), for a packet that does not follow from the last one. The pictures that
  /// still wait come out first, and those that need a missing one are left out.
  void restart(const AVPacket& packet);
  /// Nothing means that it needs a packet or, after the end, that it is empty.
  std::optional<Decoded> receive();

  int gpu() const { return nvdec_ ? gpu_->gpu() : Location::host; }
  /// Whether it has skipped or patched up any data since the last call.
  bool take_damage();
  /// Whether any of that was for a feature that FFmpeg lacks.
  bool lacked_feature() const { return lacked_feature_; }

 private:
  void open_on_gpu(const std::shared_ptr<Device>& gpu);
  void open_on_cpu();
  void open(const AVCodec& decoder, bool on_gpu);
  std::optional<Decoded> next_picture();
  void note(int status);
  /// Begins to measure a call in which NVDEC may take or free memory.
  void measure_if_settling();
  /// Waits until NVDEC may open or close. False if `give_up` ended the wait.
  bool take_turn(const std::function<bool()>& give_up);
  void report_cpu(std::string_view reason);

  static AVPixelFormat choose_format(AVCodecContext* codec, const AVPixelFormat* offered) noexcept;
  static int allocate(AVCodecContext* codec, AVFrame* picture, int flags) noexcept;
  bool refuse_size(int width, int height) noexcept;

  Owned<AVCodecParameters> parameters_;
  AVRational time_base_;
  const SourceInfo& info_;
  Presentation presentation_;
  Log log_;
  Scaler scaler_;
  std::shared_ptr<Device> gpu_;
  std::function<bool()> cancelled_;
  ContextTurns::Turn turn_;
  Meter::Ticket metered_;
  Meter::Ticket measuring_;
  int pictures_to_settle_ = 0;
  std::unique_ptr<Nvdec> nvdec_;
  std::optional<H264Watch> h264_;
  Owned<AVCodecContext> codec_;
  Owned<AVPacket> restart_at_;  ///< Waits while the decoder drains.
  std::int64_t packets_ = 0;
  std::int64_t most_pixels_ = INT64_MAX;
  bool has_shown_ = false;  ///< A picture has come out since it was opened or flushed.
  bool flushed_ = false;
  bool has_opened_ = false;  ///< NVDEC opens at the first picture.
  bool gave_up_ = false;     ///< It was cancelled while it waited to.
  bool declined_ = false;    ///< NVDEC did not take the format that the last packet began.
  bool reported_cpu_ = false;
  bool damaged_ = false;
  bool lacked_feature_ = false;
  int refused_width_ = 0;
  int refused_height_ = 0;
};

}  // namespace framewell::video
