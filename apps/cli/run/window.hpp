#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <future>
#include <mutex>

#include <framewell/result.hpp>
#include <framewell/video.hpp>

namespace framewell::cli {

/// Between them the sources keep this many batches in flight: two running and one forming.
inline constexpr int batches_in_flight = 3;
/// So that decoding overlaps inference, however many sources there are.
inline constexpr int least_window = 2;

/// How many frames of `pixels` each one of `sources` may have in flight.
int window_size(int max_batch, int sources, std::int64_t pixels);

struct SubmittedFrame {
  SourceFrame picture;
  std::future<Result> result;
};

/// One source's frames in flight, in order, between one thread that adds and one that takes.
class Window {
 public:
  /// Returns once fewer than `size` frames are left in it.
  void push(SubmittedFrame frame, int size);
  void close();

  /// Waits for the oldest frame, which keeps its place until pop(). Null once closed and empty.
  SubmittedFrame* front();
  void pop();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<SubmittedFrame> frames_;
  bool closed_ = false;
};

}  // namespace framewell::cli
