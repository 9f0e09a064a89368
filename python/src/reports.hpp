#pragma once

#include <framewell/runtime.hpp>

#include "array.hpp"
#include "options.hpp"

/// What several parts give back.
namespace framewell::python {

template <>
struct Convert<Histogram> {
  static nb::object make(const Histogram& histogram) { return nb::cast(histogram); }
};

template <>
struct Convert<Result> {
  static nb::object make(const Result& result);
};
/// Outputs that other results share are read-only.
void write_result(FieldWriter& field, const Result& result, bool shared);

FRAMEWELL_RECORD(TensorInfo, name, type, shape);
FRAMEWELL_RECORD(UnsupportedNode, name, op, reason);
FRAMEWELL_RECORD(ModelInfo, name, opset, inputs, outputs, metadata, head, labels, input,
                 why_no_frames, unsupported_operators, unsupported_nodes, why_not_cuda);
FRAMEWELL_RECORD(WarmupStep, shapes, batch, index, count, first_ms, steady_ms);

FRAMEWELL_STRUCT(FrameView, "FrameInfo",
                 FRAMEWELL_SAME(format, width, height, matrix, range, rotation, mirrored, bits));
FRAMEWELL_RECORD(SourceFrame, frame, index, time, file, skipped, decoded);
FRAMEWELL_RECORD(SourceInfo, name, still, live, frame_rate, frame_count, gpu, reconnecting,
                 skipped_at_end, conversion_loss);

FRAMEWELL_RECORD(MemoryUse, bytes, peak_bytes, allocations);
FRAMEWELL_RECORD(MemoryAccount, owner, purpose, kind, gpu, use);

}  // namespace framewell::python
