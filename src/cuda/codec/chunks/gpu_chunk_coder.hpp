#pragma once

#include "codec/coder.hpp"
#include "core/log.hpp"

namespace framewell::cuda {

/// LZ4 and Zstandard by nvCOMP, or null without it. It unpacks only records that have a checksum.
std::unique_ptr<codec::Coder> make_chunk_coder(const std::shared_ptr<Device>& device,
                                               const Log& log);

}  // namespace framewell::cuda
