#include "capi/settings.hpp"

#include <algorithm>
#include <charconv>

#include <framewell/pipeline_file.hpp>

namespace framewell::capi {
namespace {

using Word = std::string_view;

[[noreturn]] void expected(const std::string& what) {
  throw Error(ErrorCode::invalid_argument, "expected " + what);
}

bool is_among(Word key, std::initializer_list<Word> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

bool is_correction_key(Word key) {
  return is_among(
      key, {"camera", "lens", "fisheye", "lens_zoom", "calibrated", "perspective", "aspect"});
}

bool is_health_key(Word key) {
  return is_among(key, {"slow_request_ms", "slowdown_ratio", "slowdown_time", "stall", "camera_gap",
                        "growth_time"});
}

LogLevel log_level_of(Word name) {
  for (const auto level : {LogLevel::debug, LogLevel::info, LogLevel::warning, LogLevel::error}) {
    if (name == to_string(level)) return level;
  }
  expected("one of debug, info, warning, error");
}

std::vector<int> class_numbers(Word text) {
  constexpr Word between = ", []";
  std::vector<int> classes;
  for (std::size_t at = 0; (at = text.find_first_not_of(between, at)) != Word::npos;) {
    const Word number = text.substr(at, text.find_first_of(between, at) - at);
    const char* end = number.data() + number.size();
    const auto [stop, fault] = std::from_chars(number.data(), end, classes.emplace_back());
    if (stop != end || fault != std::errc()) expected("the classes' numbers, as in 0,2");
    at += number.size();
  }
  return classes;
}

}  // namespace

RuntimeOptions runtime_settings(const char* settings) {
  RuntimeOptions options;
  for_each_setting(settings, [&](Word key, Word value) {
    if (key == "pipeline_file") options = read_pipeline(value).runtime;
  });
  for_each_setting(settings, [&](Word key, Word value) {
    if (key == "log_level") {
      options.log_level = log_level_of(value);
    } else if (is_health_key(key)) {
      set_option(options.health, key, value);
    } else if (key != "pipeline_file") {
      set_option(options, key, value);
    }
  });
  return options;
}

ModelOptions model_settings(const char* settings) {
  ModelOptions options;
  for_each_setting(settings, [&](Word key, Word value) {
    if (key == "name") {
      options.name = value;
    } else if (key == "labels") {
      options.labels = value;
    } else {
      set_option(options, key, value);
    }
  });
  return options;
}

RequestOptions request_settings(const char* settings) {
  RequestOptions options;
  for_each_setting(settings, [&](Word key, Word value) {
    if (key == "classes") {
      options.classes = class_numbers(value);
    } else if (key == "gpu_outputs") {
      if (!is_among(value, {"true", "false"})) expected("true or false");
      options.gpu_outputs = value == "true";
    } else if (is_correction_key(key)) {
      set_option(options.correction, key, value);
    } else {
      set_option(options, key, value);
    }
  });
  return options;
}

SourceSpec source_settings(const char* settings, SourceSpec defaults) {
  for_each_setting(settings, [&](Word key, Word value) {
    if (is_correction_key(key)) return set_option(defaults.correction, key, value);
    set_option(defaults, key, value);
  });
  return defaults;
}

ClipOptions clip_settings(const char* settings) {
  ClipRule rule;
  for_each_setting(settings, [&](Word key, Word value) {
    if (key == "name") {
      rule.clip.name = value;
    } else if (key == "folder") {
      rule.clip.folder = value;
    } else if (is_among(key, {"before", "after", "split"})) {
      set_option(rule, key, value);
    } else {
      expected("one of the keys name, folder, before, after, split");
    }
  });
  return rule.clip;
}

}  // namespace framewell::capi
