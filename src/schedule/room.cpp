#include "schedule/room.hpp"

#include <algorithm>

namespace framewell::schedule {
namespace {

/// However few regions they have now, frames take memory, and a crowd may come.
constexpr int most_frames = 256;

}  // namespace

void Room::measure(int batch, double ms) {
  if (!request_ms_) {
    request_ms_ = ms / batch;
    lone_ms_ = ms;
  }
  // Each batch moves it by about a fifth.
  *request_ms_ += (ms / batch - *request_ms_) / (4 * batch);
  lone_ms_ = std::min(ms, batch == 1 ? lone_ms_ + (ms - lone_ms_) / 4 : lone_ms_);
}

void Room::count_requests(int requests) {
  const double usual = requests_per_frame_.value_or(requests);
  requests_per_frame_ = usual + (requests - usual) / 8;
}

int Room::frames(bool for_cameras) const {
  double batch = 0;
  if (request_ms_) batch = std::max(batch_ms, 1.5 * lone_ms_) / std::max(*request_ms_, 1e-6);
  if (!for_cameras) batch = std::max<double>(batch, max_batch_);
  if (!regions_) batch = std::min<double>(batch, max_batch_);
  if (regions_ && !requests_per_frame_) return least_frames;

  const double requests = std::max<double>(batches * batch, least_frames);
  const double frames = requests / std::max(requests_per_frame_.value_or(1), 1e-6);
  return static_cast<int>(
      std::clamp<double>(frames, least_frames, std::max(most_frames, batches * max_batch_)));
}

}  // namespace framewell::schedule
