#include <framewell/pack_file.hpp>

#include "pack_fields.hpp"
#include "parts.hpp"

namespace framewell::python {

FRAMEWELL_RECORD(PackMetadata, frame_rate, source, tags);
FRAMEWELL_RECORD(PackTotals, records, packed_bytes, unpacked_bytes, on_gpu, codec_ms, transfer_ms,
                 disk_ms);
FRAMEWELL_STRUCT(PackWriterOptions, "", flatten(field, self.pack); flatten(field, self.metadata);
                 FRAMEWELL_SAME(key_interval));

namespace {

void write_one(const Handle& writer, nb::handle given, nb::handle moment, nb::handle number) {
  const auto item = from_python<HeldItem>(given);
  const BytesView bytes = item.input();
  const auto time = from_python<std::optional<double>>(moment);
  const auto index = from_python<std::optional<std::int64_t>>(number);
  writer.alone_with<PackWriter>(
      [&](auto& self) { item.bytes ? self.write(bytes) : self.write(item.frame, time, index); });
}

}  // namespace

void bind_pack_file(nb::module_& module) {
  module.def("pack_writer", [](const Handle& packer, nb::handle file, nb::handle keywords) {
    const std::string path = read_path(file);
    const auto options = from_python<PackWriterOptions>(keywords);
    return Handle::of(
        "writer", packer.with<Packer>([&](auto& self) { return PackWriter(self, path, options); }));
  });
  module.def("pack_write", write_one, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             takes_arrays);
  module.def(
      "pack_write_all",
      [](const Handle& writer, nb::handle given) {
        const auto held = from_python<std::vector<HeldItem>>(given);
        const auto items = items_of(held, &HeldItem::to_pack);
        writer.alone_with<PackWriter>([&](auto& self) { self.write(items); });
      },
      takes_arrays);
  module.def(
      "pack_write_record",
      [](const Handle& writer, nb::handle given) {
        const auto record = from_python<Array>(given);
        const BytesView bytes = record.as_bytes();
        writer.alone_with<PackWriter>([&](auto& self) { self.write_record(bytes); });
      },
      takes_arrays);
  module.def("pack_finish", [](const Handle& writer) {
    return to_python(writer.alone_with<PackWriter>([](auto& self) {
      self.close();
      return self.totals();
    }));
  });
  module.def("pack_written", report_alone<PackWriter, &PackWriter::totals>);

  module.def("pack_reader", [](const Handle& packer, nb::handle file) {
    const std::string path = read_path(file);
    return Handle::of("reader",
                      packer.with<Packer>([&](auto& self) { return PackReader(self, path); }));
  });
  module.def("pack_metadata", report_alone<PackReader, &PackReader::metadata>);
  module.def("pack_count", report_alone<PackReader, &PackReader::count>);
  module.def("pack_frame_count", report_alone<PackReader, &PackReader::frame_count>);
  module.def("pack_damage", report_alone<PackReader, &PackReader::damage>);
  module.def("pack_read", report_alone<PackReader, &PackReader::totals>);
  module.def("pack_info", [](const Handle& reader, std::int64_t at) {
    return to_python(reader.alone_with<PackReader>([&](auto& self) { return self.info(at); }));
  });
  module.def("pack_frame", [](const Handle& reader, std::int64_t at) {
    return to_python(reader.alone_with<PackReader>([&](auto& self) { return self.frame(at); }));
  });
  module.def("pack_bytes", [](const Handle& reader, std::int64_t at) {
    return to_python(reader.alone_with<PackReader>([&](auto& self) { return self.bytes(at); }));
  });
  module.def("is_packed_file", [](nb::handle file) { return is_packed_file(read_path(file)); });
}

}  // namespace framewell::python
