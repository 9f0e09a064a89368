#pragma once

#include <framewell/pack.hpp>

#include "reports.hpp"

namespace framewell::python {

/// A frame or else bytes, with what keeps each of its arrays.
struct HeldItem {
  Frame frame;
  std::optional<Array> bytes;
  Frame previous;
  std::optional<Array> out;
  double time = 0;
  std::int64_t index = 0;

  BytesView input() const { return bytes ? bytes->as_bytes() : BytesView{}; }
  OutputBytes output() const { return out ? out->as_output_bytes() : OutputBytes{}; }
  PackItem to_pack() const { return {frame, previous, input(), time, index, output()}; }
  UnpackItem to_unpack() const {
    return {.record = input(), .previous = previous, .bytes = output()};
  }
};

template <typename Item>
std::vector<Item> items_of(const std::vector<HeldItem>& held, Item (HeldItem::*convert)() const) {
  std::vector<Item> items(held.size());
  std::transform(held.begin(), held.end(), items.begin(), std::mem_fn(convert));
  return items;
}

template <>
struct Convert<std::vector<std::byte>> {
  static nb::object make(std::span<const std::byte> bytes) {
    return nb::bytes(bytes.data(), bytes.size());
  }
};

FRAMEWELL_STRUCT(HeldItem, "", FRAMEWELL_SAME(frame, bytes, previous, out, time, index));
FRAMEWELL_STRUCT(PackOptions, "", FRAMEWELL_SAME(codec, checksum, chunk_bytes));
FRAMEWELL_RECORD(RecordInfo, version, codec, checksum, predicted, packed_bytes, unpacked_bytes,
                 frame, time, index);

}  // namespace framewell::python
