#include "server/pictures/pixel_budget.hpp"

#include "server/http/refusal.hpp"

namespace framewell::server {

PixelBudget::PixelBudget(std::int64_t pixels)
    : total_(pixels), used_(std::make_shared<std::atomic<std::int64_t>>(0)) {}

std::shared_ptr<const void> PixelBudget::take(std::int64_t pixels) const {
  std::int64_t before = *used_;
  do {
    if (pixels > total_ - before) {
      refuse(Status::too_many,
             "other pictures hold {} of the {} pixels that the server keeps at once; try again",
             before, total_);
    }
  } while (!used_->compare_exchange_weak(before, before + pixels));
  return {used_.get(), [used = used_, pixels](const void*) { *used -= pixels; }};
}

}  // namespace framewell::server
