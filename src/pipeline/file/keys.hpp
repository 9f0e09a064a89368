#pragma once

#include <span>
#include <string_view>

#include <framewell/pipeline.hpp>

/// The keys of a pipeline file that hold plain values. Stored files rely on each one.
namespace framewell::typed {

/// What a key takes in a file.
enum class Form {
  single,
  numbers,  ///< Also a list, which is read as if typed with commas.
  several,  ///< Also a list, which is read as if the key were given for each item.
};

template <typename Target>
struct Key {
  std::string_view name;
  void (*set)(Target&, std::string_view);
  Form form = Form::single;
};

template <typename Target>
using Keys = std::span<const Key<Target>>;

Keys<RuntimeOptions> runtime_keys();
Keys<HealthOptions> health_keys();
Keys<ModelOptions> model_keys();
Keys<SourceSpec> source_keys();
Keys<Correction> correction_keys();
Keys<RequestOptions> request_keys();
Keys<TrackOptions> track_keys();
Keys<ClipRule> clip_keys();

}  // namespace framewell::typed
