#include "array.hpp"

#include <algorithm>

#include "fields.hpp"

namespace framewell::python {
namespace {

/// From the struct module's letters. Another byte order has no type.
std::optional<DataType> type_of_buffer(const Py_buffer& buffer) {
  using enum DataType;
  std::string_view format = buffer.format == nullptr ? "B" : buffer.format;
  if (format.find_first_of("@=<") == 0) format.remove_prefix(1);
  if (format.size() != 1) return {};
  using Kind = std::pair<std::string_view, std::vector<DataType>>;
  static const std::array<Kind, 4> kinds{{{"efd", {float16, float32, float64}},
                                          {"bhilq", {int8, int16, int32, int64}},
                                          {"BHILQc", {uint8, uint16, uint32, uint64}},
                                          {"?", {boolean}}}};
  for (const auto& [letters, types] : kinds) {
    for (const DataType type : types) {
      if (letters.find(format[0]) != letters.npos && size_of(type) == buffer.itemsize) return type;
    }
  }
  return {};
}

std::optional<Array> array_of_buffer(nb::handle object) {
  if (PyObject_CheckBuffer(object.ptr()) == 0) return {};
  auto wanted = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(object.ptr(), wanted.get(), PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return {};
  }
  const Py_buffer& buffer = *wanted;
  Array array{.owner = python_owner(wanted.release(),
                                    [](void* held) {
                                      PyBuffer_Release(static_cast<Py_buffer*>(held));
                                      delete static_cast<Py_buffer*>(held);
                                    }),
              .writable = buffer.readonly == 0};
  const std::optional<DataType> type = type_of_buffer(buffer);
  if (!type || reinterpret_cast<std::intptr_t>(buffer.buf) % buffer.itemsize != 0) return {};
  array.view = {
      .type = *type, .shape{buffer.shape, buffer.shape + buffer.ndim}, .data = buffer.buf};
  if (buffer.strides == nullptr) {
    array.view.strides = dense_strides(array.view.shape);
    return array;
  }
  array.view.strides.reserve(buffer.ndim);
  for (const Py_ssize_t stride : std::span(buffer.strides, buffer.ndim)) {
    if (stride % buffer.itemsize != 0) return {};
    array.view.strides.push_back(stride / buffer.itemsize);
  }
  return array;
}

}  // namespace

Shape dense_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Owner Array::for_queued_work() const {
  return stream_ordered ? owner : lent_to(view.location.stream);
}

Owner Array::lent_to(void* stream) const {
  if (!view.location.on_gpu()) return owner;
  return lend_to_stream(Tensor({.shape = {0}, .location = view.location}, owner), stream);
}

OutputTensor Array::as_output() const {
  if (!writable) {
    throw nb::value_error("an output must be writable, aligned, and in the host's byte order");
  }
  return {view.type, view.shape, const_cast<void*>(view.data), view.strides, view.location};
}

BytesView Array::as_bytes() const {
  std::int64_t count = 1;
  bool dense = true;
  for (std::size_t axis = view.shape.size(); axis-- > 0;) {
    dense = dense && (view.shape[axis] == 1 || view.strides[axis] == count);
    count *= view.shape[axis];
  }
  if (!dense && count > 0) throw nb::value_error("an array of bytes must be contiguous");
  return {view.data, count * size_of(view.type), view.location};
}

OutputBytes Array::as_output_bytes() const {
  return {as_output().data, as_bytes().size, view.location};
}

nb::object to_python(const Tensor& tensor, bool writable) {
  Array array{tensor.view(), tensor.owner(), writable};
  return array.view.location.on_gpu() ? Convert<Array>::make(std::move(array)) : to_numpy(array);
}

const Held<Array>& held_by(nb::handle tensor) {
  return nb::cast<const Held<Array>&>(tensor.attr(interned("_array")));
}

nb::object Convert<Array>::make(Array array) {
  FieldWriter tensor("Tensor");
  tensor.set("_array", nb::cast(Held(std::move(array))));
  return tensor.made();
}

void Convert<Array>::read(nb::handle source, Array& array) {
  if (source.type().is(defined("Tensor"))) {
    array = held_by(source).get();
    return;
  }
  // CuPy's arrays would raise an exception in each of the quick ways, at every call.
  static nb::handle adopted_from_gpu;
  if (!source.type().is(adopted_from_gpu)) {
    std::optional<Array> found = array_of_buffer(source);
    if (!found) found = exchange_array(source);
    if (found) {
      array = std::move(*found);
      return;
    }
  }
  array = nb::cast<const Held<Array>&>(defined("adopt")(source)).get();
  if (!adopted_from_gpu.is_valid() && array.view.location.on_gpu()) {
    adopted_from_gpu = source.type().inc_ref();
  }
}

void Convert<Tensor>::read(nb::handle source, Tensor& tensor) {
  auto array = from_python<Array>(source);
  tensor = Tensor(std::move(array.view), std::move(array.owner));
}

void bind_array(nb::module_& module) {
  import_numpy();
  using Self = const Held<Array>&;
  nb::class_<Held<Array>>(module, "Array")
      .def("layout",
           [](Self self) {
             const TensorView& view = self.peek().view;
             return nb::make_tuple(to_python(view.type), to_python(view.shape),
                                   to_python(view.strides), view.location.gpu,
                                   reinterpret_cast<std::uintptr_t>(view.data));
           })
      .def("gpu", [](Self self) { return self.peek().view.location.gpu; })
      .def("numpy", [](Self self) { return to_numpy(self.get()); });
  module.def("array", [](nb::handle source) { return Held(from_python<Array>(source)); });
  module.def("array_of_capsule", [](nb::handle capsule, std::intptr_t stream, bool stream_ordered) {
    return Held(array_of_capsule(capsule, stream_of(stream), stream_ordered));
  });
}

}  // namespace framewell::python
