#include "values.hpp"

#include <algorithm>

namespace framewell::python {
namespace {

std::string text_of_bytes(const nb::object& bytes) {
  const auto held = nb::borrow<nb::bytes>(bytes);
  return {held.c_str(), held.size()};
}

}  // namespace

nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

void refuse(const char* expected, nb::handle found) {
  // A value could be a URL with a password, so only its type is shown.
  nb::raise_type_error("expected %s, but got %s", expected, nb::inst_name(found).c_str());
}

nb::object make_text(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

std::string read_text(nb::handle source) {
  if (!nb::isinstance<nb::str>(source)) refuse("a string", source);
  Py_ssize_t size = 0;
  if (const char* text = PyUnicode_AsUTF8AndSize(source.ptr(), &size)) return {text, text + size};
  PyErr_Clear();
  return text_of_bytes(
      checked(PyUnicode_AsEncodedString(source.ptr(), "utf-8", "surrogateescape")));
}

std::string read_path(nb::handle source) {
  PyObject* bytes = nullptr;
  if (PyUnicode_FSConverter(source.ptr(), &bytes) == 0) throw nb::python_error();
  return text_of_bytes(nb::steal(bytes));
}

double read_real(nb::handle source) {
  const double value = PyFloat_AsDouble(source.ptr());
  if (value == -1 && PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    refuse("a number", source);
  }
  return value;
}

std::int64_t read_integer(nb::handle source, std::int64_t least, std::int64_t most) {
  if (PyIndex_Check(source.ptr()) == 0) refuse("an integer", source);
  int overflow = 0;
  const std::int64_t value =
      PyLong_AsLongLongAndOverflow(checked(PyNumber_Index(source.ptr())).ptr(), &overflow);
  if (overflow != 0 || value < least || value > most) {
    throw nb::value_error((std::string(nb::str(source).c_str()) + " is out of range").c_str());
  }
  return value;
}

int read_enumerator(nb::handle source, std::string_view (*name_of)(int)) {
  const std::string given = read_text(source);
  const auto plain = [](char letter) { return letter == '-' ? '_' : letter; };
  std::string names;
  for (int index = 0; name_of(index) != "unknown"; ++index) {
    if (std::ranges::equal(given, name_of(index), {}, plain, plain)) return index;
    names.append(index == 0 ? "" : ", ").append(name_of(index));
  }
  throw nb::value_error(("there is no '" + given + "'; choose from " + names).c_str());
}

nb::tuple read_items(nb::handle source) {
  if (!nb::isinstance<nb::str>(source) && !nb::isinstance<nb::dict>(source)) {
    if (nb::isinstance<nb::tuple>(source) || nb::isinstance<nb::iterable>(source)) {
      return nb::tuple(source);
    }
  }
  return nb::make_tuple(source);
}

}  // namespace framewell::python
