// Measures how many frames a second NVDEC gives through FFmpeg alone, with nothing of Framewell's.
// Packets come from memory, no picture is copied, and the best of several thread counts is taken.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/hwcontext.h>
}

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::array thread_counts{8, 16, 32};

void require(bool holds, const char* problem) {
  if (holds) return;
  std::fprintf(stderr, "nvdec_limit: %s\n", problem);
  std::_Exit(1);
}

/// It lasts as long as the program, as do the decoders.
struct Clip {
  const AVCodecParameters* codec = nullptr;
  std::vector<AVPacket*> packets;
};

Clip read_clip(const char* path) {
  AVFormatContext* format = nullptr;
  require(avformat_open_input(&format, path, nullptr, nullptr) >= 0, "the clip does not open");
  const int stream = av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  require(stream >= 0, "the clip holds no video");
  Clip clip{.codec = format->streams[stream]->codecpar};
  AVPacket* packet = av_packet_alloc();
  for (; av_read_frame(format, packet) >= 0; av_packet_unref(packet)) {
    if (packet->stream_index == stream) clip.packets.push_back(av_packet_clone(packet));
  }
  av_packet_free(&packet);
  require(!clip.packets.empty(), "the clip is empty");
  return clip;
}

class Player {
 public:
  Player(const Clip& clip, AVBufferRef* gpu)
      : clip_(clip),
        codec_(avcodec_alloc_context3(avcodec_find_decoder(clip.codec->codec_id))),
        picture_(av_frame_alloc()) {
    require(avcodec_parameters_to_context(codec_, clip.codec) >= 0, "the clip has no parameters");
    codec_->hw_device_ctx = av_buffer_ref(gpu);
    require(avcodec_open2(codec_, nullptr, nullptr) >= 0, "the decoder does not open");
    while (step() == 0) continue;
  }

  /// Sends the next packet, round and round, and returns how many pictures came out.
  int step() {
    const AVPacket* packet = clip_.packets[sent_++ % clip_.packets.size()];
    require(avcodec_send_packet(codec_, packet) >= 0, "a packet does not decode");
    int pictures = 0;
    for (; avcodec_receive_frame(codec_, picture_) >= 0; ++pictures) {
      require(picture_->format == AV_PIX_FMT_CUDA, "NVDEC does not take this clip");
    }
    return pictures;
  }

 private:
  const Clip& clip_;
  AVCodecContext* codec_;
  AVFrame* picture_;
  std::size_t sent_ = 0;
};

double frames_per_second(std::vector<Player>& players, int count, Seconds time) {
  std::atomic<long> frames = 0;
  std::vector<std::jthread> threads(count);
  for (int i = 0; i < count; ++i) {
    threads[i] = std::jthread([&frames, &player = players[i]](const std::stop_token& stop) {
      while (!stop.stop_requested()) frames += player.step();
    });
  }
  std::this_thread::sleep_for(time / 5);
  const long before = frames;
  const auto start = Clock::now();
  std::this_thread::sleep_for(time);
  return static_cast<double>(frames - before) / Seconds(Clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
  const Seconds time(argc == 3 ? std::strtod(argv[2], nullptr) : 1);
  require((argc == 2 || argc == 3) && time.count() > 0,
          "give a clip from bench/camera_clips, and the seconds for each thread count (1)");
  const Clip clip = read_clip(argv[1]);
  AVBufferRef* gpu = nullptr;
  require(av_hwdevice_ctx_create(&gpu, AV_HWDEVICE_TYPE_CUDA, nullptr, nullptr, 0) >= 0,
          "FFmpeg cannot use a GPU");

  std::vector<Player> players;
  const auto start = Clock::now();
  while (std::ssize(players) < thread_counts.back()) players.emplace_back(clip, gpu);
  const double open_ms = Seconds(Clock::now() - start).count() * 1000 / thread_counts.back();

  double best = 0;
  std::string each;
  for (const int count : thread_counts) {
    const double rate = frames_per_second(players, count, time);
    best = std::max(best, rate);
    each += (each.empty() ? "\"" : ",\"") + std::to_string(count) +
            "\":" + std::to_string(static_cast<long>(rate));
  }
  std::printf(R"({"codec":"%s","width":%d,"height":%d,"frames_per_second":%.0f,"by_threads":{%s},)"
              R"("open_ms":%.1f})"
              "\n",
              avcodec_get_name(clip.codec->codec_id), clip.codec->width, clip.codec->height, best,
              each.c_str(), open_ms);
}
