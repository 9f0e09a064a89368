#pragma once

#include <framewell/warp.hpp>

#include "array.hpp"
#include "options.hpp"

namespace framewell::python {

FRAMEWELL_STRUCT(steps::Scale, "Scale", FRAMEWELL_SAME(factors));
FRAMEWELL_STRUCT(steps::Flip, "Flip", FRAMEWELL_SAME(axis));
FRAMEWELL_STRUCT(steps::Translate, "Translate", FRAMEWELL_SAME(offsets));
FRAMEWELL_STRUCT(steps::Rotate, "Rotate", FRAMEWELL_SAME(degrees));
FRAMEWELL_STRUCT(steps::Shear, "Shear", FRAMEWELL_SAME(axis, by, factor));
FRAMEWELL_STRUCT(steps::Matrix, "Matrix", FRAMEWELL_SAME(values));
FRAMEWELL_STRUCT(steps::Elastic, "Elastic", FRAMEWELL_SAME(sigma, alpha, seed, truncate, border));
FRAMEWELL_STRUCT(steps::Undistort, "Undistort", FRAMEWELL_SAME(lens));
FRAMEWELL_STRUCT(steps::Patch, "Patch", FRAMEWELL_SAME(shape, corner));
FRAMEWELL_STRUCT(steps::Resize, "Resize", FRAMEWELL_SAME(shape));

template <>
struct Fields<steps::Displace> {
  static constexpr const char* type = "Displace";
  /// A draw gives back the caller's own step, so this one's field stays unset.
  static void list(FieldWriter& /*field*/, const steps::Displace& /*step*/) {}
  static void list(FieldReader& field, steps::Displace& step) {
    Array array;
    field("field", array);
    step = {array.view, array.for_queued_work()};
  }
};

template <>
struct Convert<TransformStep> {
  static nb::object make(const TransformStep& step) {
    return std::visit([](const auto& each) { return to_python(each); }, step);
  }
  template <typename... Steps>
  static void read(nb::handle source, std::variant<Steps...>& step) {
    const auto is = [&](const char* type) { return source.type().is(defined(type)); };
    if (!(... || (is(Fields<Steps>::type) && (step = from_python<Steps>(source), true)))) {
      refuse("a step, such as Rotate(30)", source);
    }
  }
};

FRAMEWELL_RECORD(Transform, steps, spacing);
FRAMEWELL_STRUCT(RandomStep, "Random", FRAMEWELL_SAME(low, high, probability));
FRAMEWELL_RECORD(Augmentation, steps, spacing);
FRAMEWELL_STRUCT(WarpOptions, "", FRAMEWELL_SAME(interpolation, border, fill, channels));

}  // namespace framewell::python
