#include "parts.hpp"
#include "reports.hpp"

namespace framewell::python {

void bind_video(nb::module_& module) {
  module.def("source", [](const Handle& runtime, nb::handle location, nb::handle keywords,
                          const Handle& cancellation) {
    const std::string path = read_path(location);
    auto options = from_python<SourceOptions>(keywords);
    options.cancelled = [flag = cancellation.get<Cancellation>()] { return flag->load(); };
    return Handle("source", runtime.with<Runtime>([&](auto& self) {
      return std::shared_ptr(self.open(path, options));
    }));
  });
  module.def("source_read", report_alone<Source, &Source::read>);
  module.def("source_info", report_alone<Source, &Source::info>);

  module.def("video_writer", [](nb::handle file, double frame_rate) {
    const std::string path = read_path(file);
    return Handle::of("writer", unlocked([&] { return VideoWriter(path, frame_rate); }));
  });
  module.def(
      "video_write",
      [](const Handle& writer, nb::handle source, double time) {
        const auto frame = from_python<Frame>(source);
        writer.alone_with<VideoWriter>([&](auto& self) { self.write(frame, time); });
      },
      takes_arrays);
  module.def("video_finish", [](const Handle& writer) {
    writer.alone_with<VideoWriter>([](auto& self) { self.close(); });
  });
  module.def(
      "write_image",
      [](nb::handle file, nb::handle source) {
        const std::string path = read_path(file);
        const auto frame = from_python<Frame>(source);
        unlocked([&] { write_image(path, frame); });
      },
      takes_arrays);
}

}  // namespace framewell::python
