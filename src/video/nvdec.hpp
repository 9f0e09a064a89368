#pragma once

#include <memory>
#include <string>

#include "device/transfer.hpp"
#include "video/picture.hpp"

namespace framewell::video {

/// One source's use of a GPU's decoder. It must outlive the codec context that it serves.
class Nvdec {
 public:
  /// Throws if FFmpeg cannot use the GPU.
  Nvdec(const std::shared_ptr<Device>& device, const std::string& owner);
  Nvdec(const Nvdec&) = delete;
  Nvdec& operator=(const Nvdec&) = delete;
  ~Nvdec();

  /// The decoder that can hand this codec to NVDEC, or null.
  static const AVCodec* decoder_for(AVCodecID codec);
  /// Whether NVDEC, if it takes this stream at all, gives the picture that the CPU would.
  static bool faithful(const AVCodecContext& codec);

  void attach(AVCodecContext& codec) const;
  /// Throws if the GPU has failed.
  void check_device() { stream_->finish(); }

  /// Copies a picture out of NVDEC's few surfaces, without waiting for the copy.
  Frame take(Owned<AVFrame> picture, const Presentation& presentation);

 private:
  int gpu_;
  std::unique_ptr<Stream> stream_;
  Transfer transfer_;
  Owned<AVBufferRef> context_;
  /// The last picture's surface stays mapped, and its decoder alive, until its copy has ended.
  Owned<AVFrame> mapped_;
  std::unique_ptr<Event> copied_;
};

}  // namespace framewell::video
