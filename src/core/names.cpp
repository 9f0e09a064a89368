#include <framewell/error.hpp>
#include <framewell/frame.hpp>
#include <framewell/log.hpp>
#include <framewell/memory.hpp>
#include <framewell/model.hpp>
#include <framewell/warp.hpp>

#include "core/pick.hpp"

namespace framewell {

std::string_view to_string(ErrorCode code) noexcept {
  return pick(code, {"invalid_argument", "invalid_model", "unreadable_source", "unsupported",
                     "limit_exceeded", "io", "out_of_memory", "queue_full", "deadline_exceeded",
                     "cancelled", "device_unavailable", "device_lost", "internal", "damaged_data"});
}

std::string_view to_string(MemoryKind kind) noexcept {
  return pick(kind, {"host", "pinned", "gpu"});
}

std::string_view to_string(MemoryPurpose purpose) noexcept {
  return pick(purpose, {"weights", "activations", "workspace", "frames", "tensors", "staging",
                        "tables", "replay"});
}

std::string_view to_string(DataType type) noexcept {
  return pick(type, {"float32", "float16", "float64", "int8", "int16", "int32", "int64", "uint8",
                     "uint16", "uint32", "uint64", "bool"});
}

std::string_view to_string(Head head) noexcept {
  return pick(head, {"yolov5", "yolov8", "yolo-end-to-end", "yolox", "detr", "classification",
                     "embedding", "db", "ctc", "raw"});
}

std::string_view to_string(Resize resize) noexcept {
  return pick(resize, {"letterbox", "letterbox-corner", "stretch", "fit-height", "limit", "crop"});
}

std::string_view to_string(ChannelOrder order) noexcept { return pick(order, {"rgb", "bgr"}); }

std::string_view to_string(Precision precision) noexcept {
  return pick(precision, {"float16", "float32"});
}

std::string_view to_string(ColorMatrix matrix) noexcept {
  return pick(matrix, {"bt601", "bt709", "bt2020"});
}

std::string_view to_string(ColorRange range) noexcept { return pick(range, {"limited", "full"}); }

std::string_view to_string(LensModel model) noexcept { return pick(model, {"pinhole", "fisheye"}); }

std::string_view to_string(LogLevel level) noexcept {
  return pick(level, {"debug", "info", "warning", "error"});
}

std::string_view to_string(BorderMode mode) noexcept {
  return pick(mode,
              {"constant", "grid-constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap"});
}

std::string_view to_string(Interpolation interpolation) noexcept {
  return pick(interpolation, {"nearest", "linear", "cubic", "vote"});
}

std::string_view to_string(ChannelAxis axis) noexcept {
  return pick(axis, {"none", "first", "last"});
}

}  // namespace framewell
