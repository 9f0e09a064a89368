#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include <framewell/error.hpp>

/// One rule keeps the binding free of deadlocks: the library's threads never take the GIL. What
/// they have for Python waits in a Mailbox, and what they drop of Python's waits in a list.
namespace framewell::python {

namespace nb = nanobind;

using Owner = std::shared_ptr<const void>;

/// Releases the GIL while it lives.
class Unlocked {
 public:
  Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

 private:
  PyThreadState* state_;
};

template <typename Work>
auto unlocked(const Work& work) {
  const Unlocked released;
  return work();
}

/// Repeats a short wait without the GIL, and runs signal handlers in between, which may throw.
/// Returns false if the time runs out.
bool wait_in_slices(std::optional<double> seconds,
                    const std::function<bool(std::chrono::nanoseconds)>& wait);

/// May be dropped on any thread. `release` is called with the GIL, by the next release_dropped().
Owner python_owner(void* held, void (*release)(void*));
Owner python_owner(nb::handle object);
void release_dropped() noexcept;

struct ReleaseOnReturn {
  ~ReleaseOnReturn() { release_dropped(); }
};
/// Marks a function whose arrays must not linger until the next one, as they may be large.
inline constexpr nb::call_guard<ReleaseOnReturn> takes_arrays;

/// How many times this process's ancestors have forked since the import.
int forks();
/// A child of fork() leaks it, since freeing could wait for threads that did not come along.
Owner leaked_by_forks(Owner owner);

/// A string literal as a Python string, which is made only once.
nb::handle interned(const char* literal);
/// A class or function of the package's, which it has given to define().
nb::handle defined(const char* name);
nb::object exception_of(std::string_view code, std::string_view message);
[[noreturn]] void raise_error(std::string_view code, std::string_view message);

void bind_interpreter(nb::module_& module);

}  // namespace framewell::python
