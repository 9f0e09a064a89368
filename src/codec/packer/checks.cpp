#include "codec/packer/checks.hpp"

#include <framewell/limits.hpp>

#include "codec/chunks/chunks.hpp"
#include "codec/chunks/layout.hpp"
#include "codec/packer/region.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "device/placement_check.hpp"

namespace framewell {
namespace codec {
namespace {

BytesView as_input(const OutputBytes& output) {
  return {output.data, output.size, output.location};
}

void check_apart(const Region& contents, const void* record, std::int64_t size) {
  if (contents.overlaps(record, size)) {
    fail(ErrorCode::invalid_argument, "a record and its contents overlap in memory");
  }
}

void check_previous(const Device& device, const Frame& previous, const FrameView& view) {
  if (previous.empty()) return;
  check_placement(device, previous);
  const FrameView& before = previous.view();
  if (view.width != 0 && (before.format != view.format || before.width != view.width ||
                          before.height != view.height)) {
    fail(ErrorCode::invalid_argument, "a {}x{} {} frame cannot be predicted from a {}x{} {} one",
         view.width, view.height, to_string(view.format), before.width, before.height,
         to_string(before.format));
  }
}

std::int64_t bound_of(Codec codec, std::int64_t bytes, const PackOptions& options) {
  check_options(options);
  if (bytes < 0) fail(ErrorCode::invalid_argument, "{} bytes cannot be packed", bytes);
  if (bytes > limits::pack_bytes) {
    fail(ErrorCode::limit_exceeded, "{} bytes are past the limit of 1 TiB for one record", bytes);
  }
  return codec == Codec::frame ? header_bytes + round_up(bytes, record_alignment)
                               : chunks_bound(codec, bytes, options.chunk_bytes);
}

}  // namespace

void check_options(const PackOptions& options) {
  if (to_string(options.codec.value_or(Codec::frame)) == "unknown") {
    fail(ErrorCode::invalid_argument, "the codec must be frame, lz4 or zstd");
  }
  if (options.chunk_bytes < least_chunk_bytes || options.chunk_bytes > limits::pack_chunk_bytes) {
    fail(ErrorCode::invalid_argument, "a chunk cannot have {} bytes; use 4 KiB to 4 MiB",
         options.chunk_bytes);
  }
}

void check_record(const Device& device, const BytesView& record) {
  check_placement(device, record);
  if (record.location.on_gpu() &&
      reinterpret_cast<std::uintptr_t>(record.data) % record_alignment != 0) {
    fail(ErrorCode::invalid_argument,
         "a record in GPU memory must start at a multiple of 16 bytes");
  }
}

Header checked_header(const Device& device, const PackItem& item, const PackOptions& options) {
  const bool is_frame = !item.frame.empty();
  const FrameView& view = item.frame.view();
  if (is_frame ? item.bytes.data != nullptr : !item.previous.empty()) {
    fail(ErrorCode::invalid_argument, "an item to pack has both a frame and bytes; give one");
  }
  if (is_frame) {
    check_placement(device, item.frame);
    check_previous(device, item.previous, view);
  } else {
    check_placement(device, item.bytes);
  }
  check_record(device, as_input(item.output));
  const std::int64_t bound =
      is_frame ? packed_bound(view, options) : packed_bound(item.bytes.size, options);
  if (item.output.size < bound) {
    fail(ErrorCode::invalid_argument,
         "the room for a record is {} bytes, but it may take {}; see packed_bound()",
         item.output.size, bound);
  }
  check_apart(is_frame ? Region(view) : Region(item.bytes.data, item.bytes.size, false),
              item.output.data, bound);

  const Codec codec = options.codec.value_or(is_frame ? Codec::frame : Codec::lz4);
  const bool predicted = codec == Codec::frame && !item.previous.empty();
  Header header{
      .magic = codec == Codec::frame ? frame_magic : skippable_magic,
      .codec = static_cast<std::uint8_t>(codec),
      .flags = static_cast<std::uint8_t>((options.checksum ? has_checksum : 0) |
                                         (predicted ? is_predicted : 0)),
      .unpacked_bytes = item.bytes.size,
      .time = item.time,
      .index = item.index,
      .detail = codec == Codec::frame ? 0 : static_cast<std::uint32_t>(options.chunk_bytes)};
  if (is_frame) set_picture(header, view);
  return header;
}

Frame checked_output(const Device& device, const UnpackItem& item) {
  check_record(device, item.record);
  const OutputFrame& output = item.frame;
  if (output.width == 0 && output.planes[0].data == nullptr) {
    check_placement(device, as_input(item.bytes));
    check_previous(device, item.previous, {});
    return {};
  }
  if (item.bytes.data != nullptr) {
    fail(ErrorCode::invalid_argument, "an item to unpack has both a frame and bytes; give one");
  }
  FrameView view{.format = output.format,
                 .width = output.width,
                 .height = output.height,
                 .location = output.location};
  for (std::size_t plane = 0; plane < view.planes.size(); ++plane) {
    view.planes[plane] = {output.planes[plane].data, output.planes[plane].pitch};
  }
  Frame frame(view);
  check_placement(device, frame);
  check_previous(device, item.previous, view);
  return frame;
}

}  // namespace codec

std::int64_t packed_bound(const FrameView& frame, const PackOptions& options) {
  check_frame_size(frame.width, frame.height);
  return codec::bound_of(options.codec.value_or(Codec::frame), dense_bytes(frame), options);
}

std::int64_t packed_bound(std::int64_t bytes, const PackOptions& options) {
  if (options.codec == Codec::frame) {
    fail(ErrorCode::invalid_argument, "the frame codec takes frames alone; use lz4 or zstd");
  }
  return codec::bound_of(options.codec.value_or(Codec::lz4), bytes, options);
}

}  // namespace framewell
