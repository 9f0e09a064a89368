#include "array.hpp"

/// NumPy's C interface makes an array at a fraction of the cost of a Python call. Its table of
/// functions is the same in NumPy 1 and 2, so no build needs NumPy's headers.
namespace framewell::python {
namespace {

void* const* numpy_table = nullptr;

template <typename Entry>
Entry* numpy_entry(int slot) {
  return reinterpret_cast<Entry*>(numpy_table[slot]);
}

nb::object numpy_array(DataType type, std::span<const Py_ssize_t> shape,
                       const Py_ssize_t* byte_strides, const void* data, bool writable,
                       nb::object owner) {
  constexpr int writable_flag = 0x400;
  // NPY_TYPES, in the order of DataType.
  constexpr std::array<std::uint8_t, 12> numbers{11, 23, 12, 1, 3, 5, 7, 2, 4, 6, 8, 0};
  auto* const array_type = numpy_entry<PyTypeObject>(2);
  auto* const descr_from_type = numpy_entry<PyObject*(int)>(45);
  auto* const new_from_descr =
      numpy_entry<PyObject*(PyTypeObject*, PyObject*, int, const Py_ssize_t*, const Py_ssize_t*,
                            const void*, int, PyObject*)>(94);
  auto* const set_base_object = numpy_entry<int(PyObject*, PyObject*)>(282);

  nb::object made =
      checked(new_from_descr(array_type, descr_from_type(numbers.at(static_cast<int>(type))),
                             static_cast<int>(shape.size()), shape.data(), byte_strides, data,
                             writable ? writable_flag : 0, nullptr));
  if (set_base_object(made.ptr(), owner.release().ptr()) != 0) throw nb::python_error();
  return made;
}

}  // namespace

void import_numpy() {
  const nb::object table = nb::module_::import_("numpy._core._multiarray_umath").attr("_ARRAY_API");
  numpy_table = static_cast<void* const*>(PyCapsule_GetPointer(table.ptr(), nullptr));
  if (numpy_table == nullptr) throw nb::python_error();
  if (numpy_entry<unsigned()>(0)() >> 24 > 2) nb::raise("this NumPy is of a later ABI than 2");
}

nb::object to_numpy(const Array& array) {
  const TensorView& view = array.view;
  if (view.location.on_gpu()) {
    throw nb::type_error(
        "the array is on a GPU; take it with torch.from_dlpack or cupy.from_dlpack");
  }
  Shape strides = view.strides;
  for (std::int64_t& stride : strides) stride *= size_of(view.type);
  return numpy_array(view.type, view.shape, strides.data(), view.data, array.writable,
                     nb::cast(Held(Array{.owner = array.owner})));
}

std::pair<nb::object, void*> new_numpy(DataType type, std::initializer_list<Py_ssize_t> shape) {
  Py_ssize_t size = size_of(type);
  for (const Py_ssize_t side : shape) size *= side;
  nb::bytearray bytes(static_cast<const void*>(nullptr), size);
  void* data = bytes.data();
  return {numpy_array(type, shape, nullptr, data, true, std::move(bytes)), data};
}

}  // namespace framewell::python
