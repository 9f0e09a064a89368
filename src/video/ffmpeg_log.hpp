#pragma once

#include <cstdarg>
#include <string>
#include <string_view>

#include "core/log.hpp"
#include "video/ffmpeg.hpp"

namespace framewell::video {

/// While one lives, what FFmpeg logs on this thread comes here and not to standard error.
///
/// FFmpeg has one log callback for the process, and only codecs can be quietened one by one. So the
/// first LogScope installs a callback, which hands the host program's own messages on to FFmpeg's
/// default one.
class LogScope {
 public:
  /// Drops every message.
  LogScope();
  /// Passes warnings and errors to `log` as debug lines. FFmpeg quotes URLs whole and in pieces,
  /// so none of its words are kept for a source that has a password.
  LogScope(const Log& log, std::string_view name, bool has_password);
  LogScope(const LogScope&) = delete;
  LogScope& operator=(const LogScope&) = delete;
  ~LogScope();

  /// " (FFmpeg's first error on this thread)", or nothing.
  static std::string detail();
  /// Demuxers report a cut or a gap only in the log.
  static bool container_failed();
  /// Throws ErrorCode::limit_exceeded if FFmpeg refused a picture for its size, which its status
  /// does not tell from damage.
  static void check_picture_size();

  /// Quietens the codec's own threads, which no scope covers.
  static void adopt(AVCodecContext& codec);

 private:
  static void route(void* context, int level, const char* format, va_list arguments) noexcept;
  void take(void* context, int level, const char* format, va_list arguments);

  LogScope* outer_;
  const Log* log_ = nullptr;
  std::string_view name_;
  std::string first_error_;
  bool container_failed_ = false;
  long refused_width_ = 0;
  long refused_height_ = 0;
};

}  // namespace framewell::video
