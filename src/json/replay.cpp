#include <framewell/json.hpp>

#include "text/json.hpp"

namespace framewell {

std::string to_json(const ReplayHealth& replay) {
  return Json::object({{"held_seconds", Json::rounded(replay.held_seconds, 3)},
                       {"held_frames", replay.held_frames},
                       {"held_bytes", replay.held_bytes},
                       {"packed", replay.packed},
                       {"missed", replay.missed},
                       {"raw_bytes", replay.raw_bytes},
                       {"packed_bytes", replay.packed_bytes},
                       {"clips_saved", replay.clips_saved},
                       {"clips_lost", replay.clips_lost},
                       {"gpu_ms", Json::rounded(replay.gpu_ms, 3)},
                       {"last_error", Json::unless_empty(replay.last_error)}})
      .text();
}

std::string to_json(const Clip& clip) {
  return Json::object({{"source", clip.source},
                       {"name", clip.name},
                       {"id", clip.id},
                       {"part", clip.part},
                       {"continues", clip.continues},
                       {"path", Json::unless_empty(clip.path.native())},
                       {"error", clip.error ? Json(to_string(clip.error->code())) : Json()},
                       {"message", clip.error ? Json(clip.error->what()) : Json()},
                       {"start", Json::rounded(clip.start, 6)},
                       {"end", Json::rounded(clip.end, 6)},
                       {"frames", clip.frames},
                       {"missed", clip.missed},
                       {"bytes", clip.bytes}})
      .text();
}

}  // namespace framewell
