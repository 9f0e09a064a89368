#pragma once

#include <functional>

#include "codec/coder.hpp"

/// LZ4 and Zstandard: a table of chunks inside the header's skippable frame, then standard frames.
namespace framewell::codec {

/// Of a whole record, from either device.
std::int64_t chunks_bound(Codec codec, std::int64_t bytes, std::int64_t chunk_bytes);

std::unique_ptr<Coder> make_cpu_chunk_coder();

/// Standard frames of another program's, in host memory. This takes their first 64 bytes, or all.
bool is_foreign(std::span<const std::byte> bytes);

/// These three throw as ForeignReader does. The first decodes, unless the sizes are given.
RecordInfo describe_foreign(std::span<const std::byte> bytes);
/// Returns how many bytes it wrote. Throws ErrorCode::invalid_argument if they do not fit.
std::int64_t unpack_foreign(std::span<const std::byte> bytes, std::span<std::byte> output);
/// In bounded memory. `read` returns how many bytes it gave, which is zero at their end.
Codec stream_foreign(const std::function<std::size_t(std::span<std::byte>)>& read,
                     const std::function<void(std::span<const std::byte>)>& take);

}  // namespace framewell::codec
