#pragma once

#include <filesystem>
#include <string>

#include <framewell/frame.hpp>

#include "video/ffmpeg.hpp"

/// What the two writers share. Call these inside a LogScope.
namespace framewell::video {

/// A copy with the padding that swscale reads into. Throws unless the frame is upright host RGB.
Owned<AVFrame> rgb_picture(const Frame& frame);

/// Set up but not opened. Throws if FFmpeg lacks the encoder.
Owned<AVCodecContext> make_encoder(const char* name, AVPixelFormat format, int width, int height);

/// A quantiser for JPEG and MPEG-4, from 2 (the best) to 31.
void fix_quality(AVCodecContext& encoder, int quantiser);

/// A file whose every failure is ErrorCode::io, with its name.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);

  AVIOContext* io() const { return io_.get(); }
  /// Also throws for an earlier write that failed.
  void check(int status) const;
  void close();
  /// Removes the file, unless it is a device or a pipe.
  void discard() const;

 private:
  std::string name_;
  Owned<AVIOContext> io_;
};

}  // namespace framewell::video
