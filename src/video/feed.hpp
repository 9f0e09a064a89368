#pragma once

#include "video/demuxer.hpp"
#include "video/lag.hpp"
#include "video/skips.hpp"
#include "video/splicer.hpp"

namespace framewell::video {

/// Decides which of a demuxer's packets are decoded, and when: it loops, paces and skips.
class Feed {
 public:
  struct Item {
    const AVPacket* packet = nullptr;  ///< Null at the end, and valid until the next read.
    bool after_break = false;          ///< It follows a skip, or the file's end.
  };

  Feed(Demuxer& demuxer, const SourceOptions& options);

  Item read();
  /// Paces the pictures that a decoder still holds at the end.
  void wait_a_frame();
  void stop_looping() { loop_ = false; }

  /// Call it for each picture that comes out. Returns how many were skipped just before it.
  std::int64_t note_frame(std::int64_t timestamp);
  std::int64_t uncounted_skips() const { return skips_.uncounted(); }

 private:
  AVPacket* next_packet();
  bool admits(AVPacket& packet, Deadline asked);
  /// Returns how late it is by then.
  Seconds wait_for_turn(Seconds step);

  Demuxer& demuxer_;
  SourceOptions options_;
  bool loop_;
  Seconds period_;
  Splicer splicer_;
  /// A realtime file's. It begins at the first picture, so opening a decoder is not lag.
  std::optional<Schedule> schedule_;
  std::optional<Backlog> backlog_;  ///< A camera's.
  KeyGate gate_;
  Skips skips_;
  std::int64_t packets_in_pass_ = 0;
  bool rewound_ = false;
  bool has_shown_ = false;
};

}  // namespace framewell::video
