#include "handle.hpp"

namespace framewell::python {

void Handle::check(const std::type_info& wanted) const {
  if (*type_ != wanted) nb::raise_type_error("this %s is not what the call takes", noun_);
  if (!object_) raise_error("closed", std::string("the ") + noun_ + " is closed");
  if (forks_ != forks()) {
    raise_error("forked", std::string("this ") + noun_ +
                              " was made before a fork, and its threads did not come along; make "
                              "it in the process that uses it");
  }
}

void Handle::close() {
  if (!object_) return;
  Owner last = std::move(object_);
  if (forks_ != forks()) return static_cast<void>(new Owner(std::move(last)));
  unlocked([&] { last.reset(); });
}

void bind_handle(nb::module_& module) {
  nb::class_<Handle>(module, "Handle")
      .def_prop_ro("usable", &Handle::usable)
      .def_prop_ro("address", &Handle::address)
      .def("close", &Handle::close);
}

}  // namespace framewell::python
