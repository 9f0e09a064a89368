#include "cli/run/window.hpp"

#include <algorithm>

namespace framewell::cli {
namespace {

// Some 250 frames of 1080p, or 750 MB of them as NV12.
constexpr std::int64_t pixels_in_flight = std::int64_t{1} << 29;

}  // namespace

int window_size(int max_batch, int sources, std::int64_t pixels) {
  const std::int64_t frames = std::min<std::int64_t>(
      batches_in_flight * max_batch, pixels_in_flight / std::max<std::int64_t>(pixels, 1));
  return std::max(static_cast<int>((frames + sources - 1) / sources), least_window);
}

void Window::push(SubmittedFrame frame, int size) {
  std::unique_lock lock(mutex_);
  frames_.push_back(std::move(frame));
  changed_.notify_all();
  changed_.wait(lock, [&] { return std::ssize(frames_) < size; });
}

void Window::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

SubmittedFrame* Window::front() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return closed_ || !frames_.empty(); });
  return frames_.empty() ? nullptr : &frames_.front();
}

void Window::pop() {
  const std::lock_guard lock(mutex_);
  frames_.pop_front();
  changed_.notify_all();
}

}  // namespace framewell::cli
