#include "array.hpp"
#include "mailbox.hpp"
#include "parts.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_native, module) {
  using namespace framewell::python;
  for (const auto bind : {bind_interpreter, bind_handle, bind_mailbox, bind_array, bind_dlpack,
                          bind_frame, bind_runtime, bind_model, bind_engine, bind_video,
                          bind_pipeline, bind_warp, bind_packer, bind_pack_file, bind_monitor}) {
    bind(module);
  }
  module.def("cancellation", [] { return Handle("wait", std::make_shared<Cancellation>()); });
  module.def("cancel",
             [](const Handle& cancellation) { *cancellation.get<Cancellation>() = true; });
}
