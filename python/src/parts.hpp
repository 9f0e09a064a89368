#pragma once

#include <atomic>

#include <framewell/runtime.hpp>

#include "handle.hpp"
#include "values.hpp"

namespace framewell::python {

/// Python sets it to give up a load or a read that another thread is in.
using Cancellation = std::atomic<bool>;

/// A method that takes nothing, as a function of the object's handle.
template <typename T, auto method>
nb::object report(const Handle& handle) {
  return to_python(handle.with<T>([](T& object) { return (object.*method)(); }));
}
template <typename T, auto method>
nb::object report_alone(const Handle& handle) {
  return to_python(handle.alone_with<T>([](T& object) { return (object.*method)(); }));
}

/// The keywords over these options, with the log going to Python's.
RuntimeOptions runtime_options(nb::handle keywords, const Handle& mailbox,
                               RuntimeOptions options = {});

/// A ModelOptions::on_warmup from a framewell._loading.Progress.
std::function<void(const WarmupStep&)> warmup_watcher(nb::handle progress);

void bind_runtime(nb::module_& module);
void bind_model(nb::module_& module);
void bind_engine(nb::module_& module);
void bind_video(nb::module_& module);
void bind_pipeline(nb::module_& module);
void bind_warp(nb::module_& module);
void bind_packer(nb::module_& module);
void bind_pack_file(nb::module_& module);
void bind_monitor(nb::module_& module);

}  // namespace framewell::python
