#include <framewell/check.hpp>

#include "mailbox.hpp"
#include "parts.hpp"
#include "reports.hpp"

namespace framewell::python {

FRAMEWELL_RECORD(OutputDifference, name, part, error, largest_difference, near_zero);
FRAMEWELL_RECORD(DifferingLayer, name, op, together_with, error, output_error);
FRAMEWELL_RECORD(CheckReport, device, tolerance, agrees, outputs, first_difference, float32_layers);
FRAMEWELL_STRUCT(CheckOptions, "", FRAMEWELL_SAME(frame, inputs, batch, tolerance));

std::function<void(const WarmupStep&)> warmup_watcher(nb::handle progress) {
  std::optional<Messenger> send;
  if (const nb::object callback = progress.attr("on_warmup"); !callback.is_none()) {
    send.emplace(nb::cast<const Handle&>(progress.attr("mailbox")), callback);
  }
  const auto cancelled = nb::cast<const Handle&>(progress.attr("cancellation")).get<Cancellation>();
  return [send, cancelled](const WarmupStep& step) {
    if (*cancelled) throw Error(ErrorCode::cancelled, "the load was interrupted");
    if (send) (*send)(step);
  };
}

namespace {

ModelOptions watched_options(nb::handle keywords, nb::handle progress) {
  auto options = from_python<ModelOptions>(keywords);
  options.on_warmup = warmup_watcher(progress);
  return options;
}

}  // namespace

void bind_model(nb::module_& module) {
  module.def("inspect", [](nb::handle model, nb::handle keywords) {
    const std::string path = read_path(model);
    const auto options = from_python<ModelOptions>(keywords);
    return to_python(unlocked([&] { return inspect(path, options); }));
  });
  module.def("check", [](nb::handle model, nb::handle keywords, nb::handle for_runtime,
                         nb::handle for_model, nb::handle progress) {
    const std::string path = read_path(model);
    auto options = from_python<CheckOptions>(keywords);
    options.runtime =
        runtime_options(for_runtime, nb::cast<const Handle&>(progress.attr("mailbox")));
    options.model = watched_options(for_model, progress);
    return to_python(unlocked([&] { return check(path, options); }));
  });
  module.def("load", [](const Handle& runtime, nb::handle model, nb::handle keywords,
                        nb::handle progress) {
    const std::string path = read_path(model);
    const ModelOptions options = watched_options(keywords, progress);
    return Handle::of("engine",
                      runtime.with<Runtime>([&](auto& self) { return self.load(path, options); }));
  });
  module.def("reload", [](const Handle& engine, nb::handle model, const nb::dict& keywords,
                          nb::handle progress) {
    const std::string path = read_path(model);
    const ModelOptions options = watched_options(keywords, progress);
    const bool keeps_options = keywords.empty();
    engine.with<Engine>(
        [&](auto& self) { keeps_options ? self.reload(path) : self.reload(path, options); });
  });
}

}  // namespace framewell::python
