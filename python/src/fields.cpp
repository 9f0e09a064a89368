#include "fields.hpp"

#include <algorithm>

namespace framewell::python {

FieldReader::FieldReader(nb::handle source, const char* type)
    : source_(source), keywords_(nb::isinstance<nb::dict>(source)) {
  if (keywords_) {
    unread_ = nb::len(source);
    if (unread_ > 0) names_.reserve(32);
  } else if (*type == '\0' || !nb::isinstance(source, defined(type))) {
    refuse(*type == '\0' ? "a dictionary" : type, source);
  }
}

nb::object FieldReader::take(const char* name) {
  nb::object item;
  if (!keywords_) {
    item = source_.attr(interned(name));
  } else if (unread_ > 0) {
    names_.push_back(name);
    item = nb::borrow(PyDict_GetItem(source_.ptr(), interned(name).ptr()));
    unread_ -= item.is_valid() ? 1 : 0;
  }
  return item.is_none() ? nb::object() : item;
}

void FieldReader::read_field(const char* name, void* value, void (*convert)(nb::handle, void*)) {
  const nb::object item = take(name);
  if (!item.is_valid()) return;
  try {
    convert(item, value);
  } catch (const nb::builtin_exception& error) {
    throw nb::builtin_exception(error.type(), (std::string(name) + ": " + error.what()).c_str());
  }
}

void FieldReader::refuse_other_keywords() const {
  if (unread_ == 0) return;
  std::string known;
  for (const char* name : names_) known.append(known.empty() ? "" : ", ").append(name);
  for (const nb::handle key : source_) {
    const std::string given = read_text(key);
    if (std::find(names_.begin(), names_.end(), given) != names_.end()) continue;
    nb::raise_type_error("there is no option '%s'; choose from %s", given.c_str(), known.c_str());
  }
}

FieldWriter::FieldWriter(const char* type)
    : keywords_(*type == '\0'),
      made_(checked(keywords_ ? PyDict_New()
                              : PyType_GenericAlloc(
                                    reinterpret_cast<PyTypeObject*>(defined(type).ptr()), 0))) {}

void FieldWriter::set(const char* name, nb::handle value) {
  const nb::handle key = interned(name);
  const auto store = keywords_ ? PyDict_SetItem : PyObject_GenericSetAttr;
  if (store(made_.ptr(), key.ptr(), value.ptr()) != 0) throw nb::python_error();
}

}  // namespace framewell::python
