#include <thread>

#include "pack_fields.hpp"
#include "parts.hpp"

namespace framewell::python {

FRAMEWELL_STRUCT(PackerOptions, "", FRAMEWELL_SAME(name, gpu, threads));
FRAMEWELL_STRUCT(UnpackOptions, "", FRAMEWELL_SAME(codec));
FRAMEWELL_RECORD(PackOutcome, bytes, error);
FRAMEWELL_RECORD(PackResult, items, on_gpu, codec_ms, transfer_ms);

namespace {

/// It keeps the arrays for as long as a GPU may be working on them.
struct HeldJob {
  std::vector<HeldItem> items;
  std::optional<PackJob> job;

  ~HeldJob() {
    try {
      if (job) job->wait();
    } catch (const Error&) {
      // Nobody asked for its result.
    }
  }

  bool done() const { return job->done(); }
  PackResult wait() const { return job->wait(); }

  /// Most jobs take a fraction of a millisecond, which a sleep would outlast.
  bool done_within(std::chrono::nanoseconds longest) const {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    while (!done()) {
      const auto spent = std::chrono::steady_clock::now() - start;
      if (spent > longest) return false;
      spent < 2ms ? std::this_thread::yield() : std::this_thread::sleep_for(200us);
    }
    return true;
  }
};

Handle start_job(const Handle& packer, nb::handle given, nb::handle keywords, bool packs) {
  const auto held = std::make_shared<HeldJob>();
  read(given, held->items);
  if (packs) {
    const auto items = items_of(held->items, &HeldItem::to_pack);
    const auto options = from_python<PackOptions>(keywords);
    held->job = packer.with<Packer>([&](auto& self) { return self.pack(items, options); });
  } else {
    const auto items = items_of(held->items, &HeldItem::to_unpack);
    const auto options = from_python<UnpackOptions>(keywords);
    held->job = packer.with<Packer>([&](auto& self) { return self.unpack(items, options); });
  }
  return {"job", held};
}

nb::object unpack_one(const Handle& packer, nb::handle given) {
  const auto item = from_python<HeldItem>(given);
  const BytesView record = item.input();
  Frame frame;
  std::vector<std::byte> bytes;
  packer.with<Packer>([&](auto& self) {
    if (self.describe(record).frame) {
      frame = self.unpack_frame(record, item.previous);
    } else {
      bytes = self.unpack_bytes(record);
    }
  });
  return frame.empty() ? to_python(bytes) : to_python(frame);
}

}  // namespace

void bind_packer(nb::module_& module) {
  module.def("packer", [](const Handle& runtime, nb::handle keywords) {
    const auto options = from_python<PackerOptions>(keywords);
    return Handle::of("packer",
                      runtime.with<Runtime>([&](auto& self) { return Packer(self, options); }));
  });
  module.def(
      "packed_bound",
      [](nb::handle given, nb::handle keywords) {
        const auto options = from_python<PackOptions>(keywords);
        return nb::isinstance<nb::int_>(given)
                   ? packed_bound(from_python<std::int64_t>(given), options)
                   : packed_bound(from_python<Frame>(given).view(), options);
      },
      takes_arrays);
  module.def("packer_unpack", unpack_one, takes_arrays);
  module.def(
      "packer_describe",
      [](const Handle& packer, nb::handle given) {
        const auto record = from_python<Array>(given);
        const BytesView bytes = record.as_bytes();
        return to_python(packer.with<Packer>([&](auto& self) { return self.describe(bytes); }));
      },
      takes_arrays);
  module.def("job", start_job, takes_arrays);
  module.def("job_done", report<HeldJob, &HeldJob::done>);
  module.def("job_wait", [](const Handle& handle) {
    const std::shared_ptr job = handle.get<HeldJob>();
    wait_in_slices({}, [&](std::chrono::nanoseconds slice) { return job->done_within(slice); });
    return report<HeldJob, &HeldJob::wait>(handle);
  });
}

}  // namespace framewell::python
