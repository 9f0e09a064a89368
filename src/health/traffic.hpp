#pragma once

#include <framewell/health.hpp>
#include <framewell/result.hpp>

namespace framewell::health {

inline double gpu_ms(const Timing& timing) {
  return timing.prepare_ms + timing.network_ms + timing.head_ms;
}

inline void count_answer(Traffic& traffic, const Timing& timing) {
  ++traffic.answered;
  traffic.latency.queue.add(timing.queue_ms);
  traffic.latency.gpu.add(gpu_ms(timing));
  traffic.latency.total.add(timing.total_ms);
}

inline void count_error(Traffic& traffic, const Error& error) {
  ++traffic.errors[error.code()];
  traffic.last_error = error.what();
}

}  // namespace framewell::health
