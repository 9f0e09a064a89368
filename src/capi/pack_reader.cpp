#include <mutex>

#include <framewell/pack_file.hpp>

#include "capi/packer.hpp"
#include "capi/views.hpp"
#include "text/json.hpp"

namespace framewell::capi {
namespace {

struct ReaderObject : Object {
  static constexpr Kind kind = Kind::pack_reader;
  ReaderObject(const Packer& packer, const char* path) : file(packer, path) {}

  /// Runs `read` unless the position is past the end.
  fw_status at(std::int64_t position, const std::function<void(PackReader&)>& read) {
    const std::lock_guard lock(mutex);
    if (position >= file.count()) {
      if (file.damage()) throw Error(*file.damage());
      return FW_END;
    }
    read(file);
    return FW_OK;
  }

  std::mutex mutex;
  PackReader file;
};

Json contents_json(const PackReader& file) {
  const PackMetadata& metadata = file.metadata();
  return Json::object({{"records", file.count()},
                       {"frames", file.frame_count()},
                       {"frame_rate", metadata.frame_rate > 0 ? Json(metadata.frame_rate) : Json()},
                       {"source", Json::unless_empty(metadata.source)},
                       {"tags", Json::keyed(metadata.tags, std::identity())},
                       {"damage", file.damage() ? Json(file.damage()->what()) : Json()},
                       {"totals", totals_json(file.totals())}});
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_pack_reader_open(fw_packer packer, const char* path, fw_pack_reader* reader,
                              fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(reader, "reader");
    const Use<PackerObject> held(packer);
    made = adopt(held, std::make_unique<ReaderObject>(held->value, required(path, "path")));
  });
}

fw_status fw_pack_reader_info(fw_pack_reader reader, char* json, int64_t capacity, int64_t* needed,
                              fw_error* error) {
  return guarded(error, [&] {
    const Room room(json, capacity, needed, "json");
    const Use<ReaderObject> held(reader);
    const std::lock_guard lock(held->mutex);
    room.give_text(contents_json(held->file).text());
  });
}

fw_status fw_pack_reader_describe(fw_pack_reader reader, int64_t position, fw_record_info* info,
                                  fw_frame_info* frame, fw_error* error) {
  return guarded(error, [&] {
    return Use<ReaderObject>(reader)->at(
        position, [&](PackReader& file) { give_record_info(file.info(position), info, frame); });
  });
}

fw_status fw_pack_reader_frame(fw_pack_reader reader, int64_t position, fw_frame* frame,
                               fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(frame, "frame");
    const Use<ReaderObject> held(reader);
    return held->at(position, [&](PackReader& file) {
      made = adopt(held, std::make_unique<FrameObject>(file.frame(position)));
    });
  });
}

fw_status fw_pack_reader_bytes(fw_pack_reader reader, int64_t position, void* data,
                               int64_t capacity, int64_t* needed, fw_error* error) {
  return guarded(error, [&] {
    const Room room(data, capacity, needed, "data");
    return Use<ReaderObject>(reader)->at(position, [&](PackReader& file) {
      room.need(file.info(position).unpacked_bytes);
      room.give<std::byte>(file.bytes(position));
    });
  });
}
