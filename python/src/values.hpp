#pragma once

#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "interpreter.hpp"

/// Plain values to and from Python. Times are seconds, enumerators are their names, lists are
/// tuples, and bytes that are not UTF-8 are escaped as os.fsdecode() does.
namespace framewell::python {

/// Each has `static nb::object make(const T&)`, or `static void read(nb::handle, T&)`, or both.
template <typename T>
struct Convert;

template <typename T>
nb::object to_python(const T& value) {
  return Convert<T>::make(value);
}

template <typename T>
void read(nb::handle source, T& value) {
  Convert<T>::read(source, value);
}

template <typename T>
T from_python(nb::handle source) {
  T value{};
  read(source, value);
  return value;
}

/// Takes over a new reference, or throws what Python has raised.
nb::object checked(PyObject* made);
[[noreturn]] void refuse(const char* expected, nb::handle found);

nb::object make_text(std::string_view text);
std::string read_text(nb::handle source);
std::string read_path(nb::handle source);
double read_real(nb::handle source);
std::int64_t read_integer(nb::handle source, std::int64_t least, std::int64_t most);
int read_enumerator(nb::handle source, std::string_view (*name_of)(int));
/// What is not a list stands for a list of itself, as in `classes=0`.
nb::tuple read_items(nb::handle source);

template <typename T>
requires std::is_arithmetic_v<T>
struct Convert<T> {
  static nb::object make(T value) { return nb::cast(value); }
  static void read(nb::handle source, T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(read_real(source));
    } else if constexpr (std::is_same_v<T, bool>) {
      if (nb::isinstance<nb::str>(source)) refuse("True or False", source);
      value = static_cast<bool>(nb::bool_(source));
    } else if constexpr (std::is_same_v<T, std::uint64_t>) {
      // Seeds wrap, so that any integer is one.
      if (PyIndex_Check(source.ptr()) == 0) refuse("an integer", source);
      value = PyLong_AsUnsignedLongLongMask(checked(PyNumber_Index(source.ptr())).ptr());
    } else {
      using Limits = std::numeric_limits<T>;
      value = static_cast<T>(read_integer(source, Limits::min(), Limits::max()));
    }
  }
};

template <typename T>
requires std::is_enum_v<T>
struct Convert<T> {
  static nb::object make(T value) { return make_text(to_string(value)); }
  static void read(nb::handle source, T& value) {
    value = T{read_enumerator(source, [](int index) { return to_string(T{index}); })};
  }
};

template <>
struct Convert<std::string_view> {
  static nb::object make(std::string_view text) { return make_text(text); }
};

template <>
struct Convert<std::string> : Convert<std::string_view> {
  static void read(nb::handle source, std::string& text) { text = read_text(source); }
};

template <>
struct Convert<std::filesystem::path> {
  static nb::object make(const std::filesystem::path& path) {
    if (path.empty()) return nb::none();
    return nb::module_::import_("pathlib").attr("Path")(make_text(path.native()));
  }
  static void read(nb::handle source, std::filesystem::path& path) { path = read_path(source); }
};

template <>
struct Convert<Error> {
  static nb::object make(const Error& error) {
    return exception_of(to_string(error.code()), error.what());
  }
};

template <typename Count, typename Period>
struct Convert<std::chrono::duration<Count, Period>> {
  using Time = std::chrono::duration<Count, Period>;
  static nb::object make(Time time) {
    return nb::cast(time == Time::max() ? HUGE_VAL : std::chrono::duration<double>(time).count());
  }
  static void read(nb::handle source, Time& time) {
    const double seconds = read_real(source);
    if (std::isnan(seconds)) throw nb::value_error("expected seconds, but got NaN");
    const double ticks = std::round(seconds * Period::den / Period::num);
    constexpr double most = 9e18;
    time = ticks >= most ? Time::max() : Time(static_cast<Count>(std::max(ticks, -most)));
  }
};

/// The system's clock is that of time.time(), and the steady one that of time.monotonic().
template <typename Clock, typename Time>
struct Convert<std::chrono::time_point<Clock, Time>> {
  static nb::object make(std::chrono::time_point<Clock, Time> moment) {
    return nb::cast(std::chrono::duration<double>(moment.time_since_epoch()).count());
  }
};

template <typename T>
struct Convert<std::optional<T>> {
  static nb::object make(const std::optional<T>& value) {
    return value ? to_python(*value) : nb::object(nb::none());
  }
  /// For a set of options, True means the defaults, as in `track=True`.
  static void read(nb::handle source, std::optional<T>& value) {
    const bool switched = std::is_aggregate_v<T> && nb::isinstance<nb::bool_>(source);
    if (source.is_none() || (switched && source.ptr() == Py_False)) return value.reset();
    if (!value) value = T{};
    if (!switched) python::read(source, *value);
  }
};

template <typename List>
struct ConvertList {
  static nb::object make(const List& list) {
    nb::object items = checked(PyTuple_New(std::ssize(list)));
    for (std::size_t index = 0; index < list.size(); ++index) {
      nb::object item = to_python<typename List::value_type>(list[index]);
      PyTuple_SetItem(items.ptr(), index, item.release().ptr());
    }
    return items;
  }
};

template <typename T>
struct Convert<std::vector<T>> : ConvertList<std::vector<T>> {
  static void read(nb::handle source, std::vector<T>& list) {
    list.clear();
    for (const nb::handle item : read_items(source)) list.push_back(from_python<T>(item));
  }
};

/// One number stands for all.
template <typename T, std::size_t size>
struct Convert<std::array<T, size>> : ConvertList<std::array<T, size>> {
  static void read(nb::handle source, std::array<T, size>& list) {
    const nb::tuple items = read_items(source);
    const bool one = items.size() == 1 && std::is_arithmetic_v<T>;
    if (items.size() != size && !one) refuse((std::to_string(size) + " values").c_str(), source);
    for (std::size_t index = 0; index < size; ++index) {
      python::read(items[one ? 0 : index], list[index]);
    }
  }
};

template <typename Key, typename T>
struct Convert<std::map<Key, T>> {
  static nb::object make(const std::map<Key, T>& map) {
    nb::dict entries;
    for (const auto& [key, value] : map) entries[to_python(key)] = to_python(value);
    return entries;
  }
  static void read(nb::handle source, std::map<Key, T>& map) {
    if (!nb::hasattr(source, "items")) refuse("a dictionary", source);
    for (const nb::handle entry : checked(PyMapping_Items(source.ptr()))) {
      python::read(entry[1], map[from_python<Key>(entry[0])]);
    }
  }
};

template <typename First, typename Second>
struct Convert<std::pair<First, Second>> {
  static nb::object make(const std::pair<First, Second>& pair) {
    return nb::make_tuple(to_python(pair.first), to_python(pair.second));
  }
};

}  // namespace framewell::python
