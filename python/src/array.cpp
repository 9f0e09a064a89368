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
  const Array array{tensor.view(), tensor.owner(), writable};
  return array.view.location.on_gpu() ? to_python(array) : to_numpy(array);
}

nb::object copy_to_numpy(const char* type, std::span<const std::byte> bytes, const Shape& shape) {
  return defined("ndarray")(to_python(shape), interned(type),
                            nb::bytearray(bytes.data(), bytes.size()));
}

nb::object Convert<Array>::make(const Array& array) {
  FieldWriter tensor("Tensor");
  tensor.set("_array", nb::cast(Held(array)));
  return tensor.made();
}

void Convert<Array>::read(nb::handle source, Array& array) {
  const auto held = [](nb::handle native) { return nb::cast<const Held<Array>&>(native).get(); };
  if (source.type().is(defined("Tensor"))) {
    array = held(source.attr(interned("_array")));
    return;
  }
  std::optional<Array> found = array_of_buffer(source);
  if (!found) found = exchange_array(source);
  array = found ? std::move(*found) : held(defined("adopt")(source));
}

void Convert<Tensor>::read(nb::handle source, Tensor& tensor) {
  auto array = from_python<Array>(source);
  tensor = Tensor(std::move(array.view), std::move(array.owner));
}

void bind_array(nb::module_& module) {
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
      .def("numpy", [](Self self) { return to_numpy(self.get()); })
      .def("capsule", [](Self self, std::intptr_t stream, bool versioned) {
        const Array& array = self.get();
        const auto lend = [&] { return array.lent_to(stream_of(stream)); };
        const bool ordered = array.view.location.on_gpu() && stream != -1;
        return capsule_of(array, leaked_by_forks(ordered ? unlocked(lend) : array.owner),
                          versioned);
      });
  module.def("array", [](nb::handle source) { return Held(from_python<Array>(source)); });
  module.def("array_of_capsule", [](nb::handle capsule, std::intptr_t stream, bool stream_ordered) {
    return Held(array_of_capsule(capsule, stream_of(stream), stream_ordered));
  });
}

}  // namespace framewell::python
