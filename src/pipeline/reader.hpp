#pragma once

#include "pipeline/flow.hpp"

namespace framewell::pipeline {

/// Opens a channel's source, and offers its frames until either ends. It calls on_open and
/// on_error, and throws what they throw, and ErrorCode::device_lost.
void read_source(const Runtime& runtime, Flow& flow, Channel& channel,
                 const PipelineCallbacks& callbacks);

/// Takes a frame through its channel's entrance, and counts it. Returns false if that is closed.
bool bring(Flow& flow, Channel& channel, SourceFrame picture, double time);

}  // namespace framewell::pipeline
