#pragma once

#include "codec/coder.hpp"

/// LZ4 and Zstandard: a table of chunks inside the header's skippable frame, then standard frames.
namespace framewell::codec {

/// Of a whole record, from either device.
std::int64_t chunks_bound(Codec codec, std::int64_t bytes, std::int64_t chunk_bytes);

std::unique_ptr<Coder> make_cpu_chunk_coder();

/// Standard frames of another program's, in host memory. The first takes only their start.
bool is_foreign(std::span<const std::byte> bytes);
/// These throw ErrorCode::damaged_data. The last returns how many bytes it wrote.
RecordInfo describe_foreign(std::span<const std::byte> bytes);
std::int64_t unpack_foreign(std::span<const std::byte> bytes, std::span<std::byte> output);

}  // namespace framewell::codec
