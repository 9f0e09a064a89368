#include "server/http/site.hpp"

#include <algorithm>

#include <boost/asio/steady_timer.hpp>

#include "server/http/cores.hpp"

namespace framewell::server {
namespace {

constexpr std::size_t small_body_bytes = 64 << 10;
constexpr int most_other_requests = 64;
constexpr int report_threads = 2;
constexpr int change_threads = 8;

}  // namespace

Quota::Place Quota::take() {
  for (int seen = taken_; seen < limit_;) {
    if (taken_.compare_exchange_weak(seen, seen + 1)) return Place(this);
  }
  return nullptr;
}

Desk::Desk(int thread_count, int most_requests, std::shared_ptr<BodyPool> pool)
    : requests(most_requests), bodies(std::move(pool)) {
  if (thread_count > 0) threads.emplace(thread_count);
}

Site::Site(const ListenerOptions& given)
    : options(given),
      guard(given.token, given.host_names),
      connections(given.max_connections),
      refused_connections(std::max(given.max_connections, 256)) {
  // Half of the cores copy bodies out of the kernel, and half copy them on towards the GPU.
  const int half = std::clamp(usable_cores() / 2, 2, 16);
  for (int index = 0; index < half; ++index) {
    // A loop opens its descriptors at its first use, and would throw if none were left by then.
    const boost::asio::steady_timer first_use(loops.emplace_back(1));
  }
  const auto small = std::make_shared<BodyPool>(small_body_bytes, 1024 * small_body_bytes);
  // In the order of Lane.
  desks.emplace_back(0, given.max_connections, small);
  desks.emplace_back(half, given.max_requests,
                     std::make_shared<BodyPool>(given.max_body_bytes, given.body_memory));
  desks.emplace_back(report_threads, most_other_requests, small);
  desks.emplace_back(change_threads, most_other_requests, small);
}

}  // namespace framewell::server
