#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <new>
#include <string>
#include <string_view>

#include <framewell/error.hpp>

namespace framewell::video {

struct Release {
  void operator()(AVBufferRef* buffer) const noexcept { av_buffer_unref(&buffer); }
  void operator()(AVCodecContext* codec) const noexcept { avcodec_free_context(&codec); }
  void operator()(AVCodecParameters* codec) const noexcept { avcodec_parameters_free(&codec); }
  void operator()(AVFrame* frame) const noexcept { av_frame_free(&frame); }
  void operator()(AVIOContext* io) const noexcept { avio_closep(&io); }
  void operator()(AVPacket* packet) const noexcept { av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const noexcept { sws_freeContext(scaler); }
  void operator()(AVFormatContext* format) const noexcept {
    if (format->iformat != nullptr) {
      avformat_close_input(&format);
    } else {
      avformat_free_context(format);
    }
  }
};

template <typename T>
using Owned = std::unique_ptr<T, Release>;

/// Takes what one of FFmpeg's allocators returned.
template <typename T>
Owned<T> own(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return Owned<T>(allocated);
}

class Dictionary {
 public:
  Dictionary() = default;
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary() { av_dict_free(&entries_); }

  void set(const char* key, const std::string& value) {
    if (av_dict_set(&entries_, key, value.c_str(), 0) < 0) throw std::bad_alloc();
  }
  AVDictionary** get() { return &entries_; }

 private:
  AVDictionary* entries_ = nullptr;
};

std::string status_text(int status);

/// Throws "`what`: the reason" for a negative status.
void check(int status, ErrorCode code, std::string_view what);

Owned<AVFrame> allocate_picture(AVPixelFormat format, int width, int height);

/// With this prefix FFmpeg takes no part of a path for a protocol's name.
inline std::string file_url(const std::string& path) { return "file:" + path; }

}  // namespace framewell::video
