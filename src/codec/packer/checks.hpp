#pragma once

#include "codec/record.hpp"
#include "device/device.hpp"

/// A wrong pointer or size would crash the process, or lose the GPU for every other caller.
namespace framewell::codec {

void check_options(const PackOptions& options);

/// Returns the header as far as it is known before packing.
Header checked_header(const Device& device, const PackItem& item, const PackOptions& options);

void check_record(const Device& device, const BytesView& record);
/// Returns the output frame with its planes filled in, or an empty one where it is bytes.
Frame checked_output(const Device& device, const UnpackItem& item);

}  // namespace framewell::codec
