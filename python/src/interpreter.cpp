#include "interpreter.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "values.hpp"

namespace framewell::python {
namespace {

struct Dropped {
  void* held;
  void (*release)(void*);
  Dropped* next = nullptr;
};

/// It has no lock that a fork could leave held.
std::atomic<Dropped*> dropped_list = nullptr;
std::atomic<int> calls_under_way = 0;
int fork_count = 0;
PyObject* definitions = nullptr;

struct Literal {
  const char* address;
  PyObject* text;
  PyObject* definition;
};

/// A call looks up dozens, often with cold caches, so they lie in one flat table.
Literal& entry_of(const char* literal) {
  static std::array<Literal, 2048> table{};
  const std::size_t first = reinterpret_cast<std::uintptr_t>(literal) / 4;
  for (std::size_t step = 0; step < table.size(); ++step) {
    Literal& entry = table[(first + step) % table.size()];
    if (entry.address == nullptr) {
      entry = {literal, checked(PyUnicode_InternFromString(literal)).release().ptr(), nullptr};
    }
    if (entry.address == literal) return entry;
  }
  nb::raise("the table of literals is full");
}

/// An exiting interpreter ends a daemon thread that asks for the GIL by unwinding its stack, which
/// aborts the process at the first destructor. Python 3.14 holds such threads instead, as here.
[[noreturn]] void hold_until_exit() {
  for (;;) pause();
}

/// The static objects of CUDA and ONNX Runtime must not be destroyed under a call that uses them.
void skip_destructors_if_busy(int status, void* /*unused*/) {
  if (calls_under_way == 0) return;
  std::fflush(nullptr);
  _exit(status);
}

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  if (!thrown) hold_until_exit();
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object exception = to_python(error);
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  }
}

}  // namespace

Unlocked::Unlocked() {
  ++calls_under_way;
  state_ = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
  --calls_under_way;
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    hold_until_exit();
  }
  release_dropped();
}

bool wait_in_slices(std::optional<double> seconds,
                    const std::function<bool(std::chrono::nanoseconds)>& wait) {
  using Seconds = std::chrono::duration<double>;
  constexpr double longest_slice = 0.1;
  const auto start = std::chrono::steady_clock::now();
  for (;;) {
    const double spent = Seconds(std::chrono::steady_clock::now() - start).count();
    const double left = seconds ? std::max(0.0, *seconds - spent) : 2 * longest_slice;
    const Seconds slice(std::min(left, longest_slice));
    if (unlocked([&] { return wait(duration_cast<std::chrono::nanoseconds>(slice)); })) return true;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (left <= longest_slice) return false;
  }
}

Owner python_owner(void* held, void (*release)(void*)) {
  return std::shared_ptr<Dropped>(new Dropped{held, release}, [](Dropped* entry) {
    entry->next = dropped_list;
    while (!dropped_list.compare_exchange_weak(entry->next, entry)) {
    }
  });
}

Owner python_owner(nb::handle object) {
  return python_owner(object.inc_ref().ptr(),
                      [](void* held) { Py_DecRef(static_cast<PyObject*>(held)); });
}

void release_dropped() noexcept {
  if (dropped_list == nullptr) return;
  const nb::error_scope pending;
  for (Dropped* next = dropped_list.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<Dropped> entry(next);
    next = entry->next;
    try {
      entry->release(entry->held);
    } catch (...) {
      hold_until_exit();
    }
  }
}

int forks() { return fork_count; }

Owner leaked_by_forks(Owner owner) {
  return std::shared_ptr<Owner>(new Owner(std::move(owner)), [made = fork_count](Owner* kept) {
    if (made == fork_count) delete kept;
  });
}

nb::handle interned(const char* literal) { return entry_of(literal).text; }

nb::handle defined(const char* name) {
  Literal& entry = entry_of(name);
  if (entry.definition == nullptr) entry.definition = PyDict_GetItem(definitions, entry.text);
  if (entry.definition == nullptr) nb::raise("the package has not defined %s", name);
  return entry.definition;
}

nb::object exception_of(std::string_view code, std::string_view message) {
  return defined("exception_of")(to_python(code), to_python(message));
}

void raise_error(std::string_view code, std::string_view message) {
  const nb::object exception = exception_of(code, message);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

void bind_interpreter(nb::module_& module) {
  // Objects that are alive at exit are no fault.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  definitions = nb::dict().release().ptr();
  pthread_atfork(nullptr, nullptr, [] {
    ++fork_count;
    calls_under_way = 0;
  });
  module.def("define", [](nb::handle what) {
    nb::handle{definitions}[what.attr("__name__")] = what.inc_ref();  // defined() keeps it.
    return nb::borrow(what);
  });
  // Handlers run last to first, so this is called as late as Python can.
  module.def("prepare_exit", [] { on_exit(skip_destructors_if_busy, nullptr); });
}

}  // namespace framewell::python
