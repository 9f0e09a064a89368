#include <mutex>

#include <framewell/pack_file.hpp>

#include "capi/packer.hpp"
#include "capi/settings.hpp"
#include "capi/views.hpp"

namespace framewell::capi {
namespace {

struct WriterObject : Object {
  static constexpr Kind kind = Kind::pack_writer;
  WriterObject(const Packer& packer, const char* path, const PackWriterOptions& options)
      : frame_rate(options.metadata.frame_rate), file(packer, path, options) {}

  const double frame_rate;
  std::mutex mutex;
  PackWriter file;
  std::int64_t last_index = -1;
};

PackWriterOptions writer_options_of(const fw_pack_writer_options& given, const char* tags) {
  if (given.key_interval < 0 || given.key_interval > INT32_MAX) {
    refuse(FW_INVALID_ARGUMENT, "key_interval is {}; give from 1 to {}", given.key_interval,
           INT32_MAX);
  }
  PackWriterOptions options{.pack = pack_options_of(given),
                            .key_interval = std::max(1, static_cast<int>(given.key_interval)),
                            .metadata = {.frame_rate = given.frame_rate}};
  for_each_setting(tags, [&](std::string_view key, std::string_view value) {
    (key == "source" ? options.metadata.source : options.metadata.tags[std::string(key)]) = value;
  });
  return options;
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_pack_writer_open(fw_packer packer, const char* path,
                              const fw_pack_writer_options* options, const char* tags,
                              fw_pack_writer* writer, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(writer, "writer");
    const Use<PackerObject> held(packer);
    made =
        adopt(held, std::make_unique<WriterObject>(held->value, required(path, "path"),
                                                   writer_options_of(options_of(options), tags)));
  });
}

fw_status fw_pack_writer_add_frames(fw_pack_writer writer, const fw_frame* frames, int64_t count,
                                    fw_error* error) {
  return guarded(error, [&] {
    const Use<WriterObject> held(writer);
    const std::lock_guard lock(held->mutex);
    std::vector<Use<FrameObject>> pins;
    std::vector<PackItem> batch;
    std::int64_t last = held->last_index;
    for (const fw_frame frame : array_of(frames, count, "frames")) {
      const SourceFrame& picture = pins.emplace_back(frame)->picture;
      PackItem item{.frame = picture.frame, .time = picture.time, .index = picture.index};
      if (item.index == 0 && item.time == 0 && last < INT64_MAX) {
        item.index = last + 1;
        if (held->frame_rate > 0) item.time = static_cast<double>(item.index) / held->frame_rate;
      }
      last = batch.emplace_back(std::move(item)).index;
    }
    held->file.write(batch);
    held->last_index = last;
  });
}

fw_status fw_pack_writer_add_bytes(fw_pack_writer writer, const fw_location* location,
                                   const void* data, int64_t bytes, fw_error* error) {
  return guarded(error, [&] {
    const Use<WriterObject> held(writer);
    const std::lock_guard lock(held->mutex);
    held->file.write(bytes_view_of(location, data, bytes, "data"));
  });
}

fw_status fw_pack_writer_finish(fw_pack_writer writer, fw_error* error) {
  return guarded(error, [&] {
    const Use<WriterObject> held(writer);
    const std::lock_guard lock(held->mutex);
    held->file.close();
  });
}

fw_status fw_pack_writer_totals(fw_pack_writer writer, char* json, int64_t capacity,
                                int64_t* needed, fw_error* error) {
  return guarded(error, [&] {
    const Room room(json, capacity, needed, "json");
    const Use<WriterObject> held(writer);
    const std::lock_guard lock(held->mutex);
    room.give_text(totals_json(held->file.totals()).text());
  });
}
