#include "reports.hpp"

namespace framewell::python {

namespace {

bool is_frame(nb::handle source) {
  return PyObject_TypeCheck(source.ptr(), reinterpret_cast<PyTypeObject*>(defined("Frame").ptr()));
}

/// Each plane is an array, and the offset and pitch in bytes that framewell/_planes.py has
/// checked.
Held<Frame> make_frame(nb::handle description, const nb::list& planes) {
  auto view = from_python<FrameView>(description);
  const auto owners = std::make_shared<std::array<Owner, 3>>();
  for (std::size_t index = 0; index < planes.size(); ++index) {
    const nb::object plane = planes[index];
    const Array& array = nb::cast<const Held<Array>&>(plane[0]).get();
    view.planes.at(index) = {
        static_cast<const std::byte*>(array.view.data) + nb::cast<std::int64_t>(plane[1]),
        nb::cast<std::int64_t>(plane[2])};
    const Location& location = array.view.location;
    if (index > 0 &&
        (location.gpu != view.location.gpu || location.stream != view.location.stream)) {
      throw nb::value_error("a frame's planes must all be of one device and stream");
    }
    view.location = location;
    owners->at(index) = array.owner;
  }
  return Held(Frame(view, owners));
}

/// The commonest frame, 8-bit colour in packed rows, takes no detour through Python.
std::optional<Frame> colour_frame(nb::handle source, PixelFormat format) {
  if (nb::isinstance<nb::list>(source) || nb::isinstance<nb::tuple>(source)) return {};
  auto array = from_python<Array>(source);
  const auto& [type, shape, data, strides, location] = array.view;
  if (type != DataType::uint8 || shape.size() != 3 || shape[2] != 3 || strides[2] != 1 ||
      strides[1] != 3 || strides[0] < 3 * shape[1] || std::max(shape[0], shape[1]) > INT_MAX) {
    return {};
  }
  return Frame({.format = format,
                .width = static_cast<int>(shape[1]),
                .height = static_cast<int>(shape[0]),
                .planes = {{{data, strides[0]}}},
                .location = location},
               std::move(array.owner));
}

nb::object plane_of(const Held<Frame>& self, std::size_t index, nb::handle type, nb::handle shape) {
  const Frame& frame = self.get();
  if (frame.view().location.on_gpu()) unlocked([&] { frame.wait(); });
  const Plane& plane = frame.view().planes.at(index);
  TensorView view{.type = from_python<DataType>(type),
                  .shape = from_python<Shape>(shape),
                  .data = plane.data,
                  .location = frame.view().location};
  view.strides = dense_strides(view.shape);
  view.strides.at(0) = plane.pitch / size_of(view.type);
  return to_python(Array{std::move(view), frame.owner()});
}

}  // namespace

nb::object Convert<Frame>::make(const Frame& frame) {
  FieldWriter wrapper("Frame");
  wrapper.set("_frame", nb::cast(Held(frame)));
  return wrapper.made();
}

void Convert<Frame>::read(nb::handle source, Frame& frame) {
  const bool wrapped = is_frame(source);
  if (auto colour = wrapped ? std::nullopt : colour_frame(source, PixelFormat::rgb)) {
    frame = std::move(*colour);
    return;
  }
  const nb::object wrapper = wrapped ? nb::borrow(source) : defined("Frame")(source);
  frame = nb::cast<const Held<Frame>&>(wrapper.attr(interned("_frame"))).get();
}

Owner borrow_unless_wrapped(Frame& frame, nb::handle source) {
  if (is_frame(source)) return nullptr;
  Owner loan = lend_to_stream(frame, frame.view().location.stream);
  frame = Frame(frame.view());
  return loan;
}

void bind_frame(nb::module_& module) {
  nb::class_<Held<Frame>>(module, "Picture")
      .def("info", [](const Held<Frame>& self) { return to_python(self.peek().view()); })
      .def("gpu", [](const Held<Frame>& self) { return self.peek().view().location.gpu; })
      .def("plane", plane_of);
  module.def("picture", make_frame);
  module.def("colour_picture", [](nb::handle source, bool bgr) {
    const auto frame = colour_frame(source, bgr ? PixelFormat::bgr : PixelFormat::rgb);
    return frame ? nb::cast(Held(*frame)) : nb::object(nb::none());
  });
}

}  // namespace framewell::python
