#include <framewell/pipeline_file.hpp>

#include "mailbox.hpp"
#include "parts.hpp"
#include "reports.hpp"

namespace framewell::python {

FRAMEWELL_RECORD(DeviceInfo, gpu, name);
FRAMEWELL_RECORD(MemoryReport, host, pinned, gpu, accounts);
FRAMEWELL_RECORD(Latency, queue, gpu, total);
FRAMEWELL_RECORD(Traffic, answered, drops, errors, last_error, latency, batches);
FRAMEWELL_RECORD(ModelHealth, name, traffic);
FRAMEWELL_RECORD(ReplayHealth, held_seconds, held_frames, held_bytes, packed, missed, raw_bytes,
                 packed_bytes, clips_saved, clips_lost, gpu_ms, last_error);
FRAMEWELL_RECORD(CameraHealth, name, state, gpu, received, reconnections, traffic, replay);
FRAMEWELL_RECORD(DeviceHealth, gpu, name, lost, batches_in_flight, uuid);
FRAMEWELL_RECORD(HealthEvent, kind, subject, gpu, cleared, time, message, evidence, slowdowns);
FRAMEWELL_RECORD(Health, ready, devices, models, cameras, alarms, events);

RuntimeOptions runtime_options(nb::handle keywords, const Handle& mailbox, RuntimeOptions options) {
  read(keywords, options);
  options.log = [send = Messenger(mailbox, defined("log"))](LogLevel level, std::string_view line) {
    send(std::pair(level, std::string(line)));
  };
  return options;
}

namespace {

Handle make_runtime(nb::handle keywords, const Handle& mailbox, nb::handle on_event,
                    nb::handle file) {
  RuntimeOptions options;
  if (!file.is_none()) options = nb::cast<const Handle&>(file).get<PipelineFile>()->runtime;
  options = runtime_options(keywords, mailbox, options);
  if (!on_event.is_none()) options.health.on_event = Messenger(mailbox, on_event);
  return Handle::of("runtime", unlocked([&] { return Runtime(options); }));
}

nb::object rgb_of(const Handle& runtime, nb::handle source) {
  const auto frame = from_python<Frame>(source);
  const Frame rgb = runtime.with<Runtime>([&](auto& self) { return self.to_rgb(frame); });
  const Plane& plane = rgb.view().planes[0];
  const bool fresh = plane.data != frame.view().planes[0].data;
  const nb::object array = to_numpy({.view = {.type = DataType::uint8,
                                              .shape = {rgb.height(), rgb.width(), 3},
                                              .data = plane.data,
                                              .strides = {plane.pitch, 3, 1}},
                                     .owner = rgb.owner(),
                                     .writable = fresh});
  return fresh ? array : array.attr("copy")();
}

}  // namespace

void bind_runtime(nb::module_& module) {
  nb::class_<Histogram>(module, "Histogram", "Durations in milliseconds, to within 1%.")
      .def_prop_ro("count", &Histogram::count, "How many there are.")
      .def_prop_ro("sum", &Histogram::sum, "What they add up to.")
      .def("percentile", &Histogram::percentile, nb::arg("fraction"),
           "What this fraction of them did not exceed, as 0.99. It is 0 without any.")
      .def("count_up_to", &Histogram::count_up_to, nb::arg("ms"), "How many did not exceed this.")
      .def("since", &Histogram::since, nb::arg("earlier"), "What was added since an older one.")
      .def("__deepcopy__", [](const Histogram& self, nb::handle /*memo*/) { return self; })
      .def("__repr__", [](const Histogram& self) {
        return nb::str("<Histogram of {}: median {:.3g} ms, 99% {:.3g} ms>")
            .format(self.count(), self.percentile(0.5), self.percentile(0.99));
      });

  module.def("version", [] { return to_python(version()); });
  module.def("runtime", make_runtime, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
  module.def("runtime_devices", report<Runtime, &Runtime::devices>);
  module.def("runtime_memory", report<Runtime, &Runtime::memory>);
  module.def("runtime_health", report<Runtime, &Runtime::health>);
  module.def("runtime_ready", report<Runtime, &Runtime::ready>);
  module.def("runtime_to_rgb", rgb_of, takes_arrays);
  module.def(
      "runtime_upload",
      [](const Handle& runtime, nb::handle source) {
        const auto frame = from_python<Frame>(source);
        return to_python(runtime.with<Runtime>([&](auto& self) { return self.upload(frame); }));
      },
      takes_arrays);
}

}  // namespace framewell::python
