#include "schedule/room.hpp"

#include <algorithm>
#include <cmath>

namespace framewell::schedule {
namespace {

/// However few regions they have now, frames take memory, and a crowd may come.
constexpr int most_frames = 256;

}  // namespace

double Room::allowed_ms() const { return std::max(batch_ms, 1.5 * lone_ms_.value_or(0)); }

void Room::measure(int batch, double ms) {
  if (!lone_ms_) lone_ms_ = ms;
  // Each batch moves it by about a fifth.
  if (batch == 1 || ms < *lone_ms_) *lone_ms_ += (ms - *lone_ms_) / (4 * batch);

  const double allowed = allowed_ms();
  const double fits = batch * allowed / std::max(ms, 1e-6);
  if (ms > allowed) {
    affordable_ = std::min(affordable_.value_or(fits), fits);
  } else {
    // A part of the cost is fixed, so a batch that is not full understates what fits.
    affordable_ = batch < max_batch_ ? std::max(affordable_.value_or(fits), fits) : fits;
  }
}

void Room::count_requests(int requests) {
  const double usual = requests_per_frame_.value_or(requests);
  requests_per_frame_ = usual + (requests - usual) / 8;
}

int Room::frames(bool for_cameras) const {
  double batch = affordable_.value_or(0);
  if (!for_cameras) batch = std::max<double>(batch, max_batch_);
  // A fast model can afford spare batches, which keep it busy while a thread is late.
  if (!regions_) batch = std::min<double>(batch, for_cameras ? 2 * max_batch_ : max_batch_);
  if (regions_ && !requests_per_frame_) return least_frames;

  double requests = batches * batch;
  if (for_cameras && !regions_) {
    const double fits = affordable_.value_or(0);
    const double two_batches = 2 * std::min<double>(std::floor(fits), max_batch_);
    requests = std::min(requests, std::max(fits * work_ms / allowed_ms(), two_batches));
  }
  requests = std::max<double>(requests, least_frames);
  const double frames = requests / std::max(requests_per_frame_.value_or(1), 1e-6);
  return static_cast<int>(
      std::clamp<double>(frames, least_frames, std::max(most_frames, batches * max_batch_)));
}

}  // namespace framewell::schedule
