#pragma once

#include "values.hpp"

/// A struct's members, listed once, serve both ways: it is read from keywords or from a dataclass,
/// and made into the package's dataclass of the same name.
namespace framewell::python {

class FieldReader {
 public:
  /// An object that is no dictionary must be of the package's class `type`.
  FieldReader(nb::handle source, const char* type);

  /// None leaves the default.
  template <typename T>
  void operator()(const char* name, T& value) {
    read_field(name, &value, [](nb::handle item, void* to) { read(item, *static_cast<T*>(to)); });
  }
  /// Returns an invalid object for None too.
  nb::object take(const char* name);
  void refuse_other_keywords() const;

 private:
  void read_field(const char* name, void* value, void (*convert)(nb::handle, void*));

  nb::handle source_;
  bool keywords_;
  std::size_t unread_ = 0;
  std::vector<const char*> names_;
};

/// Fills an instance without running its __init__, which is quick and suits frozen classes.
/// A struct that has no class becomes a dictionary of keywords.
class FieldWriter {
 public:
  explicit FieldWriter(const char* type);

  template <typename T>
  void operator()(const char* name, const T& value) {
    set(name, to_python(value));
  }
  void set(const char* name, nb::handle value);
  nb::object made() const { return made_; }

 private:
  bool keywords_;
  nb::object made_;
};

template <typename T>
struct Fields {};

template <typename T>
requires requires { Fields<T>::type; }
struct Convert<T> {
  static nb::object make(const T& value) {
    FieldWriter writer(Fields<T>::type);
    Fields<T>::list(writer, value);
    return writer.made();
  }
  static void read(nb::handle source, T& value) {
    FieldReader reader(source, Fields<T>::type);
    Fields<T>::list(reader, value);
    reader.refuse_other_keywords();
  }
};

/// Lists a member's own members as if they were its struct's.
template <typename Visitor, typename T>
void flatten(Visitor& field, T& member) {
  Fields<std::remove_const_t<T>>::list(field, member);
}

}  // namespace framewell::python

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FRAMEWELL_CALL ()
#define FRAMEWELL_SCAN_3(...) __VA_ARGS__
#define FRAMEWELL_SCAN_2(...) FRAMEWELL_SCAN_3(FRAMEWELL_SCAN_3(FRAMEWELL_SCAN_3(__VA_ARGS__)))
#define FRAMEWELL_SCAN_1(...) FRAMEWELL_SCAN_2(FRAMEWELL_SCAN_2(FRAMEWELL_SCAN_2(__VA_ARGS__)))
#define FRAMEWELL_SCAN(...) FRAMEWELL_SCAN_1(FRAMEWELL_SCAN_1(__VA_ARGS__))
#define FRAMEWELL_NEXT() FRAMEWELL_FIRST
#define FRAMEWELL_FIRST(member, ...) \
  field(#member, self.member);       \
  __VA_OPT__(FRAMEWELL_NEXT FRAMEWELL_CALL(__VA_ARGS__))

/// The members that have the same names in Python.
#define FRAMEWELL_SAME(...) FRAMEWELL_SCAN(FRAMEWELL_FIRST(__VA_ARGS__))
/// A struct whose `statements` hand the members of `self` to `field`.
#define FRAMEWELL_STRUCT(Struct, python_name, ...)             \
  template <>                                                  \
  struct Fields<Struct> {                                      \
    static constexpr const char* type = python_name;           \
    static void list(auto& field, auto& self) { __VA_ARGS__; } \
  }
/// A struct that is alike in both languages.
#define FRAMEWELL_RECORD(Struct, ...) FRAMEWELL_STRUCT(Struct, #Struct, FRAMEWELL_SAME(__VA_ARGS__))
// NOLINTEND(bugprone-macro-parentheses)
