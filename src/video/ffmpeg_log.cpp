#include "video/ffmpeg_log.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <mutex>
#include <utility>

#include <framewell/video.hpp>

#include "core/fail.hpp"
#include "core/pixel_layout.hpp"

namespace framewell::video {
namespace {

/// Lifts a codec's messages above every level that FFmpeg prints.
constexpr int codec_level_offset = 128;
constexpr int level_mask = 0xff;

thread_local LogScope* current = nullptr;

std::string format_line(const char* format, va_list arguments) {
  std::array<char, 512> buffer{};
  std::vsnprintf(buffer.data(), buffer.size(), format, arguments);
  std::string line = buffer.data();
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, ' ');
  line.erase(line.find_last_not_of(" .") + 1);
  return without_passwords(line);
}

}  // namespace

LogScope::LogScope() : outer_(std::exchange(current, this)) {
  static std::once_flag installed;
  std::call_once(installed, av_log_set_callback, &LogScope::route);
}

LogScope::LogScope(const Log& log, std::string_view name, bool has_password) : LogScope() {
  if (!has_password) log_ = &log;
  name_ = name;
}

LogScope::~LogScope() { current = outer_; }

std::string LogScope::detail() {
  return current->first_error_.empty() ? "" : " (" + current->first_error_ + ")";
}

bool LogScope::container_failed() { return current->container_failed_; }

void LogScope::check_picture_size() {
  const long width = current->refused_width_;
  const long height = current->refused_height_;
  if (width <= 0 || height <= 0) return;
  check_frame_size(width, height);
  fail(ErrorCode::limit_exceeded, "a frame of {}x{} has more pixels than FFmpeg decodes", width,
       height);
}

void LogScope::adopt(AVCodecContext& codec) { codec.log_level_offset = codec_level_offset; }

void LogScope::route(void* context, int level, const char* format, va_list arguments) noexcept {
  if (current == nullptr) return av_log_default_callback(context, level, format, arguments);
  try {
    current->take(context, (level & level_mask) % codec_level_offset, format, arguments);
  } catch (const std::bad_alloc&) {
    // Only the message is lost.
  }
}

void LogScope::take(void* context, int level, const char* format, va_list arguments) {
  if (level > AV_LOG_WARNING) return;
  const std::string line = format_line(format, arguments);
  if (log_ != nullptr) log_->debug("{}: FFmpeg: {}", name_, line);
  if (level > AV_LOG_ERROR) return;
  if (log_ != nullptr && first_error_.empty()) first_error_ = line;
  if (context != nullptr && *static_cast<const AVClass**>(context) == avformat_get_class()) {
    container_failed_ = true;
  }
  if (line.ends_with("is invalid") && refused_width_ * refused_height_ == 0) {
    std::sscanf(line.c_str(), "Picture size %9ldx%9ld", &refused_width_, &refused_height_);
  }
}

}  // namespace framewell::video
