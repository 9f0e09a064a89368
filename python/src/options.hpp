#pragma once

#include <framewell/runtime.hpp>

#include "fields.hpp"

/// Options that several parts take. framewell/_options.py gives their types in Python.
namespace framewell::python {

template <>
struct Convert<Point> {
  static nb::object make(Point point) { return nb::make_tuple(point.x, point.y); }
  static void read(nb::handle source, Point& point) {
    const auto [x, y] = from_python<std::array<float, 2>>(source);
    point = {x, y};
  }
};

/// Four corners, or a box's left, top, right and bottom.
template <>
struct Convert<Quad> {
  static nb::object make(const Quad& quad) { return to_python(quad.corners); }
  static void read(nb::handle source, Quad& quad) {
    const nb::tuple items = read_items(source);
    if (items.size() != 4) refuse("four corners, or a box's left, top, right and bottom", source);
    if (nb::isinstance<nb::iterable>(items[0])) return python::read(items, quad.corners);
    auto [left, top, right, bottom] = from_python<std::array<float, 4>>(items);
    // One that is inside out would be a valid quadrilateral, upside down or mirrored.
    right = std::max(right, left);
    bottom = std::max(bottom, top);
    quad.corners = {{{left, top}, {right, top}, {right, bottom}, {left, bottom}}};
  }
};

template <>
struct Convert<ShapeRange> {
  static nb::object make(const ShapeRange& range) {
    const auto& [least, most] = range;
    return to_python(std::pair(least, most));
  }
  static void read(nb::handle source, ShapeRange& range) {
    const auto [least, most] = from_python<std::array<Shape, 2>>(source);
    range = {least, most};
  }
};

FRAMEWELL_RECORD(Lens, fx, fy, cx, cy, coefficients, model, zoom);
FRAMEWELL_RECORD(Correction, lens, perspective, aspect, width, height);
FRAMEWELL_RECORD(InputOptions, width, height, resize, order, scale, mean, deviation, padding);

FRAMEWELL_STRUCT(HealthOptions, "",
                 FRAMEWELL_SAME(slow_request, slowdown_ratio, slowdown_time, stall, camera_gap,
                                growth_time));
FRAMEWELL_STRUCT(RuntimeOptions, "",
                 FRAMEWELL_SAME(devices, log_level, pin_threads, batches_in_flight, memory_budget,
                                health));
FRAMEWELL_STRUCT(ModelOptions, "", flatten(field, self.input);
                 FRAMEWELL_SAME(name, backend, provider, max_batch, max_queue, precision,
                                cuda_graphs, cache, head, labels, shapes, ranges,
                                shape_cache_bytes));
FRAMEWELL_STRUCT(TextDetectionOptions, "",
                 FRAMEWELL_SAME(pixel_threshold, line_threshold, unclip_ratio));
FRAMEWELL_STRUCT(RequestOptions, "", flatten(field, self.text);
                 FRAMEWELL_SAME(gpu_outputs, confidence, iou, classes, max_detections, top_k,
                                deadline, priority, correction));
FRAMEWELL_STRUCT(SourceOptions, "",
                 FRAMEWELL_SAME(gpu_decode, matrix, range, timeout, realtime, loop, reconnect,
                                max_backoff, max_lag));

}  // namespace framewell::python
