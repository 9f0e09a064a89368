#include <framewell/json.hpp>

#include "capi/runtime.hpp"
#include "capi/settings.hpp"
#include "capi/views.hpp"

namespace framewell::capi {
namespace {

class SourceObject : public Object {
 public:
  static constexpr Kind kind = Kind::source;

  SourceObject(const RuntimeObject& runtime, const char* location, SourceOptions options) {
    options.cancelled = [this, &runtime] { return closing || runtime.closing; };
    source_ = runtime.value.open(location, options);
    info_ = source_->info();
  }

  std::optional<SourceFrame> read() {
    const std::lock_guard lock(reading_);
    try {
      std::optional<SourceFrame> picture = source_->read();
      note_info();
      return picture;
    } catch (const Error&) {
      note_info();
      throw;
    }
  }

  /// A copy, so that it does not wait for a read from a silent camera.
  SourceInfo info() {
    const std::lock_guard lock(describing_);
    return info_;
  }

 private:
  void note_info() {
    const std::lock_guard lock(describing_);
    info_ = source_->info();
  }

  std::mutex reading_;
  std::unique_ptr<Source> source_;
  std::mutex describing_;
  SourceInfo info_;
};

SourceOptions lone_source_settings(const char* settings) {
  const SourceSpec spec = source_settings(settings, {});
  if (spec.weight != 1 || spec.max_fps || spec.frames || spec.replay || !spec.correction.empty()) {
    refuse(FW_INVALID_ARGUMENT,
           "weight, max_fps, frames, replay and corrections are for the sources of a pipeline");
  }
  return spec.options;
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_source_open(fw_runtime runtime, const char* location, const char* settings,
                         fw_source* source, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(source, "source");
    const Use<RuntimeObject> owner(runtime);
    made = adopt(owner, std::make_unique<SourceObject>(*owner, required(location, "location"),
                                                       lone_source_settings(settings)));
  });
}

fw_status fw_source_read(fw_source source, fw_frame* frame, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(frame, "frame");
    const Use<SourceObject> held(source);
    std::optional<SourceFrame> picture = held->read();
    if (!picture) return FW_END;
    made = adopt(held, std::make_unique<FrameObject>(std::move(*picture)));
    return FW_OK;
  });
}

fw_status fw_source_info(fw_source source, char* json, int64_t capacity, int64_t* needed,
                         fw_error* error) {
  return guarded(error, [&] {
    Room(json, capacity, needed, "json").give_text(to_json(Use<SourceObject>(source)->info()));
  });
}
