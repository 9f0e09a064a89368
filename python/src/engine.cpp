#include "mailbox.hpp"
#include "parts.hpp"
#include "reply.hpp"
#include "reports.hpp"

namespace framewell::python {

FRAMEWELL_RECORD(EngineStats, backend, device, max_batch, warmup, answered, failed, in_flight,
                 batches, compilations, captures, cached_shapes, cached_shape_bytes,
                 float32_layers);
FRAMEWELL_RECORD(LayerTime, name, kind, plan, microseconds, limit_microseconds, bytes, flops);

namespace {

/// Sends a dictionary of tensors, a frame, or regions of one. With `borrow`, the caller may change
/// its bare arrays once this returns. `then` runs before the GIL is taken again.
template <typename Done>
void send_request(const Handle& engine, nb::handle input, nb::handle regions, nb::handle keywords,
                  bool borrow, const Done& done, const std::function<void()>& then) {
  const auto options = from_python<RequestOptions>(keywords);
  const auto submit = [&](const auto&... request) {
    engine.with<Engine>([&](Engine& self) {
      self.submit(request..., options, done);
      then();
    });
  };
  if (nb::isinstance<nb::dict>(input)) {
    NamedTensors tensors;
    std::vector<Owner> borrowed;
    for (const auto [name, source] : nb::borrow<nb::dict>(input)) {
      auto array = from_python<Array>(source);
      if (borrow && !source.type().is(defined("Tensor"))) {
        borrowed.push_back(array.for_queued_work());
        array.owner = nullptr;
      }
      tensors[read_text(name)] = Tensor(std::move(array.view), std::move(array.owner));
    }
    return submit(tensors);
  }
  Frame frame = from_python<Frame>(input);
  const Owner borrowed = borrow ? borrow_unless_wrapped(frame, input) : nullptr;
  if (regions.is_none()) return submit(frame);
  const auto quads = from_python<std::vector<Quad>>(regions);
  submit(frame, std::span(quads));
}

/// Unlike Engine::infer, it can stop waiting: the request holds its inputs.
nb::object infer(const Handle& engine, nb::handle input, nb::handle regions, nb::handle keywords,
                 bool spins) {
  const auto reply = std::make_shared<Reply>();
  const auto give = [reply](auto answer) { reply->give(std::move(answer)); };
  // Beside a busy Python thread, each return to the GIL takes milliseconds, so most calls make one.
  send_request(engine, input, regions, keywords, false, give, [&] {
    if (spins) reply->stay_awake();
    reply->wait(std::chrono::milliseconds(100));
  });
  return reply->take();
}

void submit(const Handle& engine, nb::handle input, nb::handle regions, nb::handle keywords,
            const Handle& mailbox, nb::handle done) {
  send_request(engine, input, regions, keywords, true, Messenger(mailbox, done), [] {});
}

nb::object prepare(const Handle& engine, nb::handle source, nb::handle part, nb::handle keywords) {
  const auto frame = from_python<Frame>(source);
  const auto region = from_python<std::optional<Quad>>(part);
  const Correction correction = from_python<RequestOptions>(keywords).correction;
  return to_python(
      engine.with<Engine>([&](auto& self) { return self.prepare(frame, region, correction); }),
      true);
}

}  // namespace

void bind_engine(nb::module_& module) {
  const nb::arg any;
  const auto or_none = nb::arg().none();
  module.def("engine_infer", infer, any, or_none, or_none, any, any, takes_arrays);
  module.def("engine_submit", submit, any, or_none, or_none, any, any, any, takes_arrays);
  module.def("engine_prepare", prepare, any, or_none, or_none, any, takes_arrays);
  module.def(
      "engine_infer_all",
      [](const Handle& engine, nb::handle list, nb::handle keywords) {
        const auto frames = from_python<std::vector<Frame>>(list);
        const auto options = from_python<RequestOptions>(keywords);
        return to_python(
            engine.with<Engine>([&](auto& self) { return self.infer(frames, options); }));
      },
      takes_arrays);
  module.def("engine_profile", [](const Handle& engine, int batch) {
    return to_python(engine.with<Engine>([&](auto& self) { return self.profile(batch); }));
  });
  module.def("engine_info", report<Engine, &Engine::info>);
  module.def("engine_stats", report<Engine, &Engine::stats>);
}

}  // namespace framewell::python
