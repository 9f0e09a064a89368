#include <framewell/pipeline_file.hpp>

#include "mailbox.hpp"
#include "parts.hpp"
#include "pipeline_fields.hpp"

namespace framewell::python {
namespace {

/// A pipeline whose callbacks post pairs of a word and what happened.
struct Running {
  std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();
  SourceSpec defaults;
  std::optional<Pipeline> pipeline;

  ~Running() { mailbox->let_through(1); }

  template <typename News>
  static Mailbox::Letter letter(std::string_view kind, News news) {
    return [pair = std::pair(kind, std::move(news))] { return to_python(pair); };
  }

  PipelineCallbacks callbacks() const {
    using Name = const std::string&;
    const auto post = [to = mailbox](std::string_view kind, auto news) {
      to->post(letter(kind, std::move(news)));
    };
    const auto post_in_turn = [to = mailbox](Name source, std::string_view kind, auto news) {
      to->post_in_turn(source, letter(kind, std::move(news)));
    };
    return {
        .on_result = [=](const FrameResult& frame) { post_in_turn(frame.source, "result", frame); },
        .on_open = [=](Name source,
                       const SourceInfo& info) { post("open", std::pair(source, info)); },
        .on_error =
            [=](Name source, const Error& error) {
              post_in_turn(source, "error", std::pair(source, error));
            },
        .on_end = [=](Name source) { post("end", source); },
        .on_clip = [=](const Clip& clip) { post("clip", clip); }};
  }
};

SourceSpec source_of(nb::handle keywords, SourceSpec source) {
  read(keywords, source);
  return source;
}

Handle start_pipeline(const Handle& runtime, nb::handle file, nb::handle parts,
                      const nb::dict& engines, const nb::list& sources, nb::handle progress) {
  PipelineFile plan;
  if (!file.is_none()) plan = *nb::cast<const Handle&>(file).get<PipelineFile>();
  PipelineSpec& spec = plan.pipeline;
  read(parts, spec);
  for (const auto [name, engine] : engines) {
    spec.models[read_text(name)].engine = *nb::cast<const Handle&>(engine).get<Engine>();
  }
  for (const nb::handle source : sources) {
    spec.sources.push_back(source_of(source, plan.source_defaults));
  }
  for (auto& [name, model] : spec.models) model.options.on_warmup = warmup_watcher(progress);
  const auto running = std::make_shared<Running>();
  running->defaults = plan.source_defaults;
  runtime.with<Runtime>(
      [&](auto& self) { running->pipeline.emplace(self, spec, running->callbacks()); });
  return {"pipeline", running};
}

/// It waits for the source's last results, which the thread that would take them may have asked
/// for.
void remove_source(Running& self, const std::string& name) {
  self.mailbox->let_through(1);
  const Owner restore(nullptr, [&](std::nullptr_t) { self.mailbox->let_through(-1); });
  self.pipeline->remove_source(name);
}

}  // namespace

void bind_pipeline(nb::module_& module) {
  const nb::arg any;
  const auto or_none = nb::arg().none();
  module.def("pipeline_file", [](nb::handle file) {
    const std::string path = read_path(file);
    const PipelineFile plan = unlocked([&] { return read_pipeline(path); });
    return nb::make_tuple(Handle::of("file", plan), to_python(plan.runtime.devices));
  });
  module.def("pipeline_keywords", [](const Handle& file) {
    const std::shared_ptr plan = file.get<PipelineFile>();
    return nb::make_tuple(to_python(plan->runtime), to_python(plan->pipeline),
                          to_python(plan->pipeline.sources), to_python(plan->source_defaults));
  });
  module.def("without_passwords",
             [](nb::handle text) { return to_python(without_passwords(read_text(text))); });
  module.def("pipeline", start_pipeline, any, or_none, any, any, any, any);
  module.def("pipeline_take", [](const Handle& handle, double seconds) -> nb::object {
    const std::shared_ptr mailbox = handle.get<Running>()->mailbox;
    const nb::object news = mailbox->take(seconds);
    return news.is_valid() ? news : nb::object(nb::none());
  });
  module.def("pipeline_ended", [](const Handle& handle) {
    return handle.with<Running>(
        [](auto& self) { return self.pipeline->wait(std::chrono::seconds(0)); });
  });
  module.def("pipeline_stop", [](const Handle& handle) {
    handle.with<Running>([](auto& self) {
      self.mailbox->let_through(1);
      self.pipeline->stop();
    });
  });
  module.def("pipeline_add", [](const Handle& handle, nb::handle keywords) {
    const SourceSpec source = source_of(keywords, handle.get<Running>()->defaults);
    handle.with<Running>([&](auto& self) { self.pipeline->add_source(source); });
  });
  module.def("pipeline_remove", [](const Handle& handle, nb::handle source) {
    const std::string name = read_text(source);
    handle.with<Running>([&](auto& self) { remove_source(self, name); });
  });
  module.def("pipeline_engine", [](const Handle& handle, nb::handle model) {
    const std::string name = read_text(model);
    return Handle::of(
        "engine", handle.with<Running>([&](auto& self) { return self.pipeline->engine(name); }));
  });
  module.def(
      "pipeline_feed",
      [](const Handle& handle, nb::handle source, nb::handle picture, nb::handle moment) {
        const std::string name = read_text(source);
        Frame frame = from_python<Frame>(picture);
        const Owner borrowed = borrow_unless_wrapped(frame, picture);
        const auto time = from_python<std::optional<double>>(moment);
        return handle.with<Running>(
            [&](auto& self) { return self.pipeline->feed(name, frame, time); });
      },
      any, any, or_none, or_none, takes_arrays);
  module.def(
      "pipeline_save_clip",
      [](const Handle& handle, nb::handle source, nb::handle keywords, nb::handle moment) {
        const std::string name = read_text(source);
        const auto options = from_python<ClipOptions>(keywords);
        const auto time = from_python<std::optional<double>>(moment);
        return to_python(handle.with<Running>(
            [&](auto& self) { return self.pipeline->save_clip(name, options, time); }));
      },
      any, any, any, or_none);
}

}  // namespace framewell::python
