#pragma once

#include <framewell/pack_file.hpp>

#include "capi/handles.hpp"
#include "text/json.hpp"

namespace framewell::capi {

using PackerObject = Held<Kind::packer, Packer>;

/// Of any struct that has these three members.
template <typename Options>
PackOptions pack_options_of(const Options& given) {
  PackOptions options{.checksum = given.no_checksum == 0};
  if (given.codec < FW_CODEC_DEFAULT || given.codec > FW_CODEC_ZSTD) {
    refuse(FW_INVALID_ARGUMENT, "there is no codec {}", given.codec);
  }
  if (given.codec != FW_CODEC_DEFAULT)
    options.codec = static_cast<Codec>(given.codec - FW_CODEC_FRAME);
  if (given.chunk_bytes != 0) options.chunk_bytes = given.chunk_bytes;
  return options;
}

/// A null location is the host.
BytesView bytes_view_of(const fw_location* location, const void* data, std::int64_t bytes,
                        std::string_view name);

/// `frame` may be null.
void give_record_info(const RecordInfo& record, fw_record_info* info, fw_frame_info* frame);

Json totals_json(const PackTotals& totals);

}  // namespace framewell::capi
