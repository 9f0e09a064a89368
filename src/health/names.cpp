#include <framewell/health.hpp>

#include "core/pick.hpp"

namespace framewell {

std::string_view to_string(DropReason reason) noexcept {
  return pick(reason, {"superseded", "rate_cap", "undecoded", "deadline", "queue_full", "stopped"});
}

std::string_view to_string(CameraState state) noexcept {
  return pick(state, {"connecting", "streaming", "reconnecting", "ended"});
}

std::string_view to_string(EventKind kind) noexcept {
  return pick(kind, {"slow_request", "slowdown", "stall", "camera_gap", "growth", "device_lost"});
}

}  // namespace framewell
