#include "capi/runtime.hpp"

#include <framewell/json.hpp>

#include "capi/settings.hpp"
#include "text/json.hpp"

namespace framewell::capi {

RuntimeObject::RuntimeObject(RuntimeOptions options) : value(with_callbacks(std::move(options))) {}

RuntimeOptions RuntimeObject::with_callbacks(RuntimeOptions options) const {
  options.health.on_event = [to = events](const HealthEvent& event) { to->post(to_json(event)); };
  options.log = [to = log](LogLevel level, std::string_view line) {
    to->post(fmt::format("{}: {}", to_string(level), printable(line)));
  };
  return options;
}

void RuntimeObject::interrupt() {
  events->close();
  log->close();
}

}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_runtime_open(const char* settings, fw_runtime* runtime, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(runtime, "runtime");
    made =
        add_handle(0, Kind::runtime, std::make_unique<RuntimeObject>(runtime_settings(settings)));
  });
}

fw_status fw_runtime_health(fw_runtime runtime, char* json, int64_t capacity, int64_t* needed,
                            fw_error* error) {
  return guarded(error, [&] {
    Room(json, capacity, needed, "json")
        .give_text(to_json(Use<RuntimeObject>(runtime)->value.health()));
  });
}

fw_status fw_runtime_memory(fw_runtime runtime, char* json, int64_t capacity, int64_t* needed,
                            fw_error* error) {
  return guarded(error, [&] {
    Room(json, capacity, needed, "json")
        .give_text(to_json(Use<RuntimeObject>(runtime)->value.memory()));
  });
}

fw_status fw_runtime_poll_event(fw_runtime runtime, int64_t timeout_ms, char* json,
                                int64_t capacity, int64_t* needed, int64_t* dropped,
                                fw_error* error) {
  return guarded(error, [&] {
    const Room room(json, capacity, needed, "json");
    return Use<RuntimeObject>(runtime)->events->poll_into(room, timeout_ms, dropped);
  });
}

fw_status fw_runtime_poll_log(fw_runtime runtime, int64_t timeout_ms, char* text, int64_t capacity,
                              int64_t* needed, int64_t* dropped, fw_error* error) {
  return guarded(error, [&] {
    const Room room(text, capacity, needed, "text");
    return Use<RuntimeObject>(runtime)->log->poll_into(room, timeout_ms, dropped);
  });
}

fw_status fw_own_memory(char* json, int64_t capacity, int64_t* needed, fw_error* error) {
  return guarded(error, [&] {
    const auto entry = [](const OwnMemory& memory) { return Json::verbatim(to_json(memory)); };
    Room(json, capacity, needed, "json").give_text(Json::array(own_memory(), entry).text());
  });
}

fw_status fw_own_memory_text(char* text, int64_t capacity, int64_t* needed, fw_error* error) {
  return guarded(error, [&] {
    const Room room(text, capacity, needed, "text");
    std::string tables;
    for (const OwnMemory& memory : own_memory()) tables += to_string(memory);
    room.give_text(valid_utf8(tables));
  });
}

fw_status fw_trim_memory(fw_error* error) { return guarded(error, trim_memory); }

fw_status fw_release_gpus(fw_error* error) {
  return guarded(error, [] { release_gpus(); });
}
