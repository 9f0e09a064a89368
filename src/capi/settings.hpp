#pragma once

#include <functional>
#include <string_view>

#include <framewell/pipeline.hpp>

/// Options as text: "key = value; key = value".
namespace framewell::capi {

/// Takes NULL too. An Error from `set` gets the key and the value put before its message.
void for_each_setting(const char* settings,
                      const std::function<void(std::string_view key, std::string_view value)>& set);

RuntimeOptions runtime_settings(const char* settings);
ModelOptions model_settings(const char* settings);
RequestOptions request_settings(const char* settings);
SourceSpec source_settings(const char* settings, SourceSpec defaults);
ClipOptions clip_settings(const char* settings);

}  // namespace framewell::capi
