#pragma once

#include <framewell/check.hpp>
#include <framewell/engine.hpp>
#include <framewell/error.hpp>
#include <framewell/frame.hpp>
#include <framewell/health.hpp>
#include <framewell/limits.hpp>
#include <framewell/log.hpp>
#include <framewell/memory.hpp>
#include <framewell/model.hpp>
#include <framewell/monitor.hpp>
#include <framewell/own_memory.hpp>
#include <framewell/pipeline.hpp>
#include <framewell/result.hpp>
#include <framewell/runtime.hpp>
#include <framewell/tensor.hpp>
#include <framewell/video.hpp>
