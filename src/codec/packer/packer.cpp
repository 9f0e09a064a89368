#include "codec/packer/packer_impl.hpp"

namespace framewell {
namespace {

std::int64_t only_outcome(const PackJob& job) {
  const PackOutcome outcome = job.wait().items[0];
  if (outcome.error) throw Error(*outcome.error);
  return outcome.bytes;
}

std::vector<std::byte> pack_one(const Packer& packer, PackItem item, std::int64_t bound,
                                const PackOptions& options) {
  // Not a vector, which would write all of it.
  const auto room = std::make_unique_for_overwrite<std::byte[]>(bound);
  item.output = {room.get(), bound};
  return {room.get(), room.get() + only_outcome(packer.pack({&item, 1}, options))};
}

}  // namespace

PackJob Packer::pack(std::span<const PackItem> items, const PackOptions& options) const {
  return PackJob(impl_->pack(items, options));
}

PackJob Packer::unpack(std::span<const UnpackItem> items, const UnpackOptions& options) const {
  return PackJob(impl_->unpack(items, options));
}

RecordInfo Packer::describe(const BytesView& record) const { return impl_->describe(record); }

std::vector<std::byte> Packer::pack_frame(const Frame& frame, const PackOptions& options) const {
  return pack_one(*this, {.frame = frame}, packed_bound(frame.view(), options), options);
}

std::vector<std::byte> Packer::pack_bytes(const BytesView& bytes,
                                          const PackOptions& options) const {
  return pack_one(*this, {.bytes = bytes}, packed_bound(bytes.size, options), options);
}

Frame Packer::unpack_frame(const BytesView& record, const Frame& previous) const {
  return impl_->unpack_frame(record, previous);
}

std::vector<std::byte> Packer::unpack_bytes(const BytesView& record) const {
  const RecordInfo info = describe(record);
  if (info.packed_bytes > record.size) throw codec::error_for(codec::Fault::cut_short);
  std::vector<std::byte> bytes(info.unpacked_bytes);
  const UnpackItem item{.record = record, .bytes = {bytes.data(), info.unpacked_bytes}};
  only_outcome(unpack({&item, 1}));
  return bytes;
}

}  // namespace framewell
