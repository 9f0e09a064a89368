#include "capi/packer.hpp"

#include "capi/runtime.hpp"
#include "capi/views.hpp"

namespace framewell::capi {

BytesView bytes_view_of(const fw_location* location, const void* data, std::int64_t bytes,
                        std::string_view name) {
  check_array(data, bytes, name);
  return {data, bytes, location != nullptr ? location_of(*location) : Location{}};
}

void give_record_info(const RecordInfo& record, fw_record_info* info, fw_frame_info* frame) {
  Structs(info, 1, "info")
      .write(fw_record_info{.codec = FW_CODEC_FRAME + static_cast<std::int32_t>(record.codec),
                            .checksum = record.checksum,
                            .predicted = record.predicted,
                            .is_frame = record.frame.has_value(),
                            .packed_bytes = record.packed_bytes,
                            .unpacked_bytes = record.unpacked_bytes});
  if (frame == nullptr) return;
  Structs(frame, 1, "frame")
      .write(record.frame ? c_frame_info(*record.frame, record.index, record.time)
                          : fw_frame_info{});
}

Json totals_json(const PackTotals& totals) {
  return Json::object({{"records", totals.records},
                       {"packed_bytes", totals.packed_bytes},
                       {"unpacked_bytes", totals.unpacked_bytes},
                       {"on_gpu", totals.on_gpu},
                       {"codec_ms", Json::rounded(totals.codec_ms, 3)},
                       {"transfer_ms", Json::rounded(totals.transfer_ms, 3)},
                       {"disk_ms", Json::rounded(totals.disk_ms, 3)}});
}

}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_packer_open(fw_runtime runtime, const fw_packer_options* options, fw_packer* packer,
                         fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(packer, "packer");
    const Use<RuntimeObject> owner(runtime);
    const fw_packer_options given = options_of(options);
    check_reserved(given.reserved);
    const std::vector<DeviceInfo> devices = owner->value.devices();
    if (given.device < 0 || given.device >= std::ssize(devices)) {
      refuse(FW_INVALID_ARGUMENT, "there is no device {} among the runtime's {}", given.device,
             devices.size());
    }
    const int gpu = given.on_cpu != 0 ? Location::host : devices[given.device].gpu;
    made = adopt(owner, std::make_unique<PackerObject>(
                            Packer(owner->value, {.gpu = gpu, .threads = given.threads})));
  });
}

fw_status fw_pack_bound(const fw_frame_info* frame, int64_t bytes, const fw_pack_options* options,
                        int64_t* bound, fw_error* error) {
  return guarded(error, [&] {
    required(bound, "bound");
    const PackOptions chosen = pack_options_of(options_of(options));
    *bound = frame != nullptr ? packed_bound(frame_view_of(struct_of(frame, "frame")), chosen)
                              : packed_bound(bytes, chosen);
  });
}

fw_status fw_record_describe(fw_packer packer, const fw_location* location, const void* record,
                             int64_t bytes, fw_record_info* info, fw_frame_info* frame,
                             fw_error* error) {
  return guarded(error, [&] {
    const Use<PackerObject> held(packer);
    give_record_info(held->value.describe(bytes_view_of(location, record, bytes, "record")), info,
                     frame);
  });
}
