#include <framewell/own_memory.hpp>

#include "parts.hpp"
#include "reports.hpp"

namespace framewell::python {

FRAMEWELL_RECORD(GpuMemory, total, reserved, used, free);
FRAMEWELL_RECORD(GpuUse, cores, memory, decoder, encoder);
FRAMEWELL_RECORD(GpuProcess, id, local, user, command, container, compute, graphics, mig_instance,
                 memory, use);
FRAMEWELL_RECORD(MigInstance, id, name, uuid, memory);
FRAMEWELL_RECORD(GpuStatus, index, fault, name, uuid, memory, use, celsius, watts, watts_limit,
                 core_megahertz, memory_megahertz, slowdowns, mig, instances, processes);
FRAMEWELL_RECORD(Snapshot, time, driver, gpus);
FRAMEWELL_STRUCT(OwnMemory, "OwnMemory", field("_table", to_string(self));
                 FRAMEWELL_SAME(gpu, total, accounts, buffers, idle, decoders, context, libraries,
                                unexplained, pinned, pinned_idle, note));

void bind_monitor(nb::module_& module) {
  module.def("monitor", [] { return Handle::of("monitor", unlocked([] { return Monitor(); })); });
  module.def("monitor_snapshot", report<Monitor, &Monitor::snapshot>);
  module.def("own_memory", [] { return to_python(unlocked(own_memory)); });
  // What Python has dropped may hold buffers of ours.
  module.def("trim_memory", [] {
    release_dropped();
    unlocked(trim_memory);
  });
  module.def("release_gpus", [] {
    release_dropped();
    return to_python(unlocked(release_gpus));
  });
}

}  // namespace framewell::python
