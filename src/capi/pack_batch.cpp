#include "capi/packer.hpp"
#include "capi/views.hpp"

namespace framewell::capi {
namespace {

/// The arguments of fw_pack or fw_unpack, checked.
class PackCall {
 public:
  PackCall(const fw_pack_options* given, fw_pack_item* items, std::int64_t count, const void* input,
           std::int64_t input_bytes, void* output, std::int64_t output_bytes,
           fw_pack_timing* timing)
      : options(options_of(given)),
        theirs_(items, count, "items"),
        input_(bytes_view_of(&options.input, input, input_bytes, "input")),
        output_(bytes_view_of(&options.output, output, output_bytes, "output")) {
    if (timing != nullptr) timing_.emplace(timing, 1, "timing");
    for (std::int64_t i = 0; i < count; ++i) {
      check_reserved(items_.emplace_back(theirs_.read<fw_pack_item>(i)).reserved);
    }
  }

  const std::vector<fw_pack_item>& items() const { return items_; }

  /// Empty for 0.
  const SourceFrame& picture(fw_frame frame) {
    return frame != 0 ? pins_.emplace_back(frame)->picture : none_;
  }

  BytesView input(const fw_pack_item& item) const {
    return part_of(input_, item.input_offset, item.input_bytes, "input");
  }

  OutputBytes output(const fw_pack_item& item) const {
    const BytesView room = part_of(output_, item.output_offset, item.output_bytes, "output");
    return {const_cast<void*>(room.data), room.size, room.location};
  }

  /// Refuses if any item has less room than `need` gives for it.
  void check_room(const std::function<std::int64_t(std::size_t)>& need) {
    std::optional<std::size_t> first_short;
    for (std::size_t i = items_.size(); i-- > 0;) {
      items_[i].written = need(i);
      if (items_[i].written > items_[i].output_bytes) first_short = i;
    }
    if (!first_short) return;
    for (std::size_t i = 0; i < items_.size(); ++i) give(i, items_[i].written, FW_TOO_SHORT);
    refuse(FW_TOO_SHORT, "item {} has room for {} bytes, and {} are needed", *first_short,
           items_[*first_short].output_bytes, items_[*first_short].written);
  }

  void finish(const PackResult& result) {
    std::optional<std::size_t> first_failed;
    for (std::size_t i = items_.size(); i-- > 0;) {
      const auto& [bytes, failure] = result.items[i];
      give(i, bytes, failure ? status_of(failure->code()) : FW_OK);
      if (failure) first_failed = i;
    }
    if (timing_) {
      timing_->write(fw_pack_timing{
          .codec_ms = result.codec_ms, .transfer_ms = result.transfer_ms, .on_gpu = result.on_gpu});
    }
    if (!first_failed) return;
    refuse(items_[*first_failed].status, "item {}: {}", *first_failed,
           result.items[*first_failed].error->what());
  }

  const fw_pack_options options;

 private:
  static BytesView part_of(const BytesView& all, std::int64_t offset, std::int64_t bytes,
                           std::string_view name) {
    if (offset < 0 || bytes < 0 || bytes > INT64_MAX - offset) {
      refuse(FW_INVALID_ARGUMENT, "an item's {} is {} bytes at {}", name, bytes, offset);
    }
    check_within(offset, offset + bytes, all.size, name);
    return {static_cast<const std::byte*>(all.data) + offset, bytes, all.location};
  }

  void give(std::size_t index, std::int64_t written, fw_status status) {
    items_[index].written = written;
    items_[index].status = status;
    theirs_.write(items_[index], static_cast<std::int64_t>(index));
  }

  const Structs theirs_;
  const BytesView input_;
  const BytesView output_;
  const SourceFrame none_;
  std::optional<Structs> timing_;
  std::vector<fw_pack_item> items_;
  std::vector<Use<FrameObject>> pins_;
};

OutputFrame writable(const Frame& frame) {
  if (frame.owner())
    refuse(FW_INVALID_ARGUMENT, "only a frame from fw_frame_borrow can be written");
  const FrameView& view = frame.view();
  OutputFrame output{
      .format = view.format, .width = view.width, .height = view.height, .location = view.location};
  for (std::size_t i = 0; i < view.planes.size(); ++i) {
    output.planes[i] = {const_cast<void*>(view.planes[i].data), view.planes[i].pitch};
  }
  return output;
}

/// 0 where it is not known, or does not go into bytes.
std::int64_t room_to_unpack(const Packer& packer, const UnpackItem& item) {
  try {
    return item.frame.width != 0 ? 0 : packer.describe(item.record).unpacked_bytes;
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_pack(fw_packer packer, const fw_pack_options* options, fw_pack_item* items,
                  int64_t count, const void* input, int64_t input_bytes, void* output,
                  int64_t output_bytes, fw_pack_timing* timing, fw_error* error) {
  return guarded(error, [&] {
    const Use<PackerObject> held(packer);
    PackCall call(options, items, count, input, input_bytes, output, output_bytes, timing);
    const PackOptions chosen = pack_options_of(call.options);
    std::vector<PackItem> batch;
    for (const fw_pack_item& item : call.items()) {
      const SourceFrame& picture = call.picture(item.frame);
      batch.push_back({.frame = picture.frame,
                       .previous = call.picture(item.previous).frame,
                       .bytes = item.frame == 0 ? call.input(item) : BytesView{},
                       .time = picture.time,
                       .index = picture.index,
                       .output = call.output(item)});
    }
    call.check_room([&](std::size_t i) {
      return batch[i].frame.empty() ? packed_bound(batch[i].bytes.size, chosen)
                                    : packed_bound(batch[i].frame.view(), chosen);
    });
    call.finish(held->value.pack(batch, chosen).wait());
  });
}

fw_status fw_unpack(fw_packer packer, const fw_pack_options* options, fw_pack_item* items,
                    int64_t count, const void* input, int64_t input_bytes, void* output,
                    int64_t output_bytes, fw_pack_timing* timing, fw_error* error) {
  return guarded(error, [&] {
    const Use<PackerObject> held(packer);
    PackCall call(options, items, count, input, input_bytes, output, output_bytes, timing);
    const UnpackOptions chosen{.codec = pack_options_of(call.options).codec};
    std::vector<UnpackItem> batch;
    for (const fw_pack_item& item : call.items()) {
      UnpackItem& next = batch.emplace_back();
      next.record = call.input(item);
      next.previous = call.picture(item.previous).frame;
      if (item.frame != 0) {
        next.frame = writable(call.picture(item.frame).frame);
      } else {
        next.bytes = call.output(item);
      }
    }
    // Only after a failure, since each header that is read from a GPU costs a wait.
    const auto check_room = [&] {
      call.check_room([&](std::size_t i) { return room_to_unpack(held->value, batch[i]); });
    };
    PackResult result;
    try {
      result = held->value.unpack(batch, chosen).wait();
    } catch (const Error& failure) {
      if (failure.code() == ErrorCode::invalid_argument) check_room();
      throw;
    }
    const auto misfit = [](const PackOutcome& outcome) {
      return outcome.error && outcome.error->code() == ErrorCode::invalid_argument;
    };
    if (std::ranges::any_of(result.items, misfit)) check_room();
    call.finish(result);
  });
}
