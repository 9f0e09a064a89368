#include "parts.hpp"
#include "transform.hpp"

namespace framewell::python {
namespace {

/// The input's, with the sides that the transform makes.
Shape warped_shape(const Transform& transform, Shape shape, ChannelAxis channels, bool batch) {
  const int before = (batch ? 1 : 0) + (channels == ChannelAxis::first ? 1 : 0);
  const int after = channels == ChannelAxis::last ? 1 : 0;
  if (std::ssize(shape) < before + after) return shape;
  const Shape sides = output_shape(transform, {shape.begin() + before, shape.end() - after});
  std::ranges::copy(sides, shape.begin() + before);
  return shape;
}

/// `allocate` is given the output's shape, and returns an array.
nb::object warp(const Handle& warper, nb::handle given, nb::handle source, nb::handle allocate,
                nb::handle keywords, bool batch) {
  const auto transforms = from_python<std::vector<Transform>>(given);
  if (transforms.empty())
    throw nb::value_error("a batch needs one transform, or one for each item");
  const auto options = from_python<WarpOptions>(keywords);
  const auto input = from_python<Array>(source);
  nb::object target =
      allocate(to_python(warped_shape(transforms[0], input.view.shape, options.channels, batch)));
  const auto output = from_python<Array>(target);
  const OutputTensor written = output.as_output();
  warper.with<Warper>([&](auto& self) {
    const std::array kept{input.for_queued_work(), output.for_queued_work()};
    batch ? self.warp_batch(transforms, input.view, written, options)
          : self.warp(transforms[0], input.view, written, options);
  });
  return target;
}

void write_coordinates(const Handle& warper, nb::handle given, nb::handle sides, nb::handle target,
                       bool centered) {
  const auto transform = from_python<Transform>(given);
  const auto shape = from_python<Shape>(sides);
  const auto output = from_python<Array>(target);
  const OutputTensor written = output.as_output();
  warper.with<Warper>([&](auto& self) {
    const Owner kept = output.for_queued_work();
    self.coordinates(transform, shape, written, {.centered = centered});
  });
}

}  // namespace

void bind_warp(nb::module_& module) {
  module.def("warper", [](const Handle& runtime, int threads) {
    return Handle::of("warper", runtime.with<Runtime>([&](auto& self) {
      return Warper(self, {.threads = threads});
    }));
  });
  module.def("warp", warp, takes_arrays);
  module.def("coordinates", write_coordinates, takes_arrays);
  module.def(
      "output_shape",
      [](nb::handle transform, nb::handle shape) {
        return to_python(
            output_shape(from_python<Transform>(transform), from_python<Shape>(shape)));
      },
      takes_arrays);
  module.def(
      "draw",
      [](nb::handle augmentation, nb::handle seed, nb::handle item) {
        const Draw drawn = draw(from_python<Augmentation>(augmentation),
                                from_python<std::uint64_t>(seed), from_python<std::uint64_t>(item));
        return nb::make_tuple(to_python(drawn.transform.steps), to_python(drawn.fired));
      },
      takes_arrays);
  module.def("elastic_noise", [](nb::handle number, nb::handle sides) {
    const auto seed = from_python<std::uint64_t>(number);
    const auto shape = from_python<Shape>(sides);
    return to_python(unlocked([&] { return elastic_noise(seed, shape); }), true);
  });
  module.def("scaled_lens", [](nb::handle lens, nb::handle calibrated, nb::handle picture) {
    return to_python(scaled_lens(from_python<Lens>(lens), from_python<Shape>(calibrated),
                                 from_python<Shape>(picture)));
  });
}

}  // namespace framewell::python
