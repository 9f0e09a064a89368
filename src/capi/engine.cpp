#include <framewell/json.hpp>

#include "capi/runtime.hpp"
#include "capi/settings.hpp"

using namespace framewell;
using namespace framewell::capi;

fw_status fw_model_inspect(const char* path, const char* settings, char* json, int64_t capacity,
                           int64_t* needed, fw_error* error) {
  return guarded(error, [&] {
    Room(json, capacity, needed, "json")
        .give_text(to_json(inspect(required(path, "path"), model_settings(settings))));
  });
}

fw_status fw_engine_load(fw_runtime runtime, const char* path, const char* settings,
                         fw_engine* engine, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(engine, "engine");
    const Use<RuntimeObject> owner(runtime);
    ModelOptions options = model_settings(settings);
    cancel_with(*owner, options);
    made = adopt(
        owner, std::make_unique<EngineObject>(owner->value.load(required(path, "path"), options)));
  });
}

fw_status fw_engine_reload(fw_engine engine, const char* path, const char* settings,
                           fw_error* error) {
  return guarded(error, [&] {
    const Use<EngineObject> held(engine);
    required(path, "path");
    if (settings == nullptr) return held->value.reload(path);
    ModelOptions options = model_settings(settings);
    cancel_with(*held, options);
    held->value.reload(path, options);
  });
}

fw_status fw_engine_info(fw_engine engine, char* json, int64_t capacity, int64_t* needed,
                         fw_error* error) {
  return guarded(error, [&] {
    Room(json, capacity, needed, "json")
        .give_text(to_json(Use<EngineObject>(engine)->value.info()));
  });
}

fw_status fw_engine_stats(fw_engine engine, char* json, int64_t capacity, int64_t* needed,
                          fw_error* error) {
  return guarded(error, [&] {
    Room(json, capacity, needed, "json")
        .give_text(to_json(Use<EngineObject>(engine)->value.stats()));
  });
}
