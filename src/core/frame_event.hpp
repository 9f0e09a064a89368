#pragma once

#include <memory>
#include <utility>

#include <framewell/frame.hpp>

#include "core/event.hpp"

namespace framewell {

struct detail::FrameAccess {
  static auto& event(auto& frame) noexcept { return frame.ready_; }
};

/// Null where Framewell did not write the frame on a GPU, or has not yet marked its stream.
inline const std::shared_ptr<const Event>& ready_event(const Frame& frame) noexcept {
  return detail::FrameAccess::event(frame);
}

/// The same frame, complete once `ready` is.
inline Frame ready_after(Frame frame, std::shared_ptr<const Event> ready) {
  detail::FrameAccess::event(frame) = std::move(ready);
  return frame;
}

}  // namespace framewell
