#pragma once

// The whole C++ interface. Throughout it:
// - A failure is a framewell::Error.
// - Sizes are in bytes. A time is a std::chrono type, or has its unit in its name, but for a
//   frame's `time`, which is in seconds.
// - A `gpu` is a CUDA ordinal, or Location::host.
// - Structs grow at their ends, so fill them by name: {.max_batch = 32}.
// - to_string() of an enumerator is the word that commands, files and JSON use for it.

#include <framewell/check.hpp>
#include <framewell/engine.hpp>
#include <framewell/error.hpp>
#include <framewell/frame.hpp>
#include <framewell/health.hpp>
#include <framewell/json.hpp>
#include <framewell/lens.hpp>
#include <framewell/limits.hpp>
#include <framewell/log.hpp>
#include <framewell/memory.hpp>
#include <framewell/model.hpp>
#include <framewell/monitor.hpp>
#include <framewell/own_memory.hpp>
#include <framewell/pack.hpp>
#include <framewell/pack_file.hpp>
#include <framewell/pipeline.hpp>
#include <framewell/pipeline_file.hpp>
#include <framewell/replay.hpp>
#include <framewell/result.hpp>
#include <framewell/runtime.hpp>
#include <framewell/tensor.hpp>
#include <framewell/transform.hpp>
#include <framewell/video.hpp>
#include <framewell/warp.hpp>
