#include <algorithm>
#include <array>

#include "cuda/codec/checksums.hpp"
#include "cuda/codec/warp.cuh"

// A CRC is a sum of words, each times a power of x that only its distance from the end decides.
// So threads take every 256th word, blocks take runs of those, and the parts are joined by XOR.
namespace framewell::cuda {
namespace {

using codec::Fault;
using codec::Header;

constexpr int crc_threads = 256;
constexpr std::uint32_t polynomial = 0xEDB88320;  // zlib's, with x^0 in the top bit.
constexpr std::uint32_t one = 1U << 31;

__host__ __device__ constexpr std::uint32_t multiply(std::uint32_t a, std::uint32_t b) {
  std::uint32_t product = 0;
  for (int bit = 31; bit >= 0; --bit) {
    if ((a >> bit & 1) != 0) product ^= b;
    b = b >> 1 ^ ((b & 1) != 0 ? polynomial : 0);
  }
  return product;
}

struct Powers {
  std::uint32_t to_end[crc_threads];  ///< From a thread's word to the end of its round.
  std::uint32_t rounds[32];           ///< Of 1, 2, 4... rounds.
  std::uint32_t one_round[4][256];    ///< Times each byte of a word.
};

constexpr Powers make_powers() {
  Powers made{};
  std::uint32_t power = one;
  for (int thread = crc_threads - 1; thread >= 0; --thread) {
    made.to_end[thread] = power = multiply(power, polynomial);
  }
  for (std::uint32_t byte = 0; byte < 4 * 256; ++byte) {
    made.one_round[byte / 256][byte % 256] = multiply(byte % 256 << byte / 256 * 8, power);
  }
  for (std::uint32_t& doubled : made.rounds) {
    doubled = power;
    power = multiply(power, power);
  }
  return made;
}

__device__ const Powers powers = make_powers();

__device__ std::uint32_t warp_xor(std::uint32_t value) {
  return across_warp(value, [](std::uint32_t a, std::uint32_t b) { return a ^ b; });
}

/// Adds this block's part of the body to the state's sum. True in the first warp of the record's
/// last block to finish.
__device__ bool add_body(RecordState& state, std::int64_t words) {
  __shared__ std::uint32_t table[4][256];
  __shared__ std::uint32_t block_sum;
  const int thread = static_cast<int>(threadIdx.x);
  const std::int64_t rounds = (words + crc_threads - 1) / crc_threads;
  const std::int64_t share = (rounds + gridDim.x - 1) / gridDim.x;
  // Rounds are counted from the end, since zeros before the start change nothing.
  const std::int64_t rounds_after = share * blockIdx.x;
  const int own = static_cast<int>(min(share, rounds - rounds_after));
  if (own > 0) {
    for (int byte = 0; byte < 4; ++byte) table[byte][thread] = powers.one_round[byte][thread];
    if (thread == 0) block_sum = 0;
    const auto* body = reinterpret_cast<const std::uint32_t*>(state.record + codec::header_bytes);
    const std::int64_t first = words - (rounds_after + own) * crc_threads + thread;
    std::uint32_t sum = first < 0 ? 0 : body[first];
    if (first == 0) sum = ~sum;
    __syncthreads();
#pragma unroll 8
    for (int round = 1; round < own; ++round) {
      sum = table[0][sum & 255] ^ table[1][sum >> 8 & 255] ^ table[2][sum >> 16 & 255] ^
            table[3][sum >> 24] ^ __ldg(body + first + std::int64_t{round} * crc_threads);
    }
    sum = warp_xor(multiply(sum, powers.to_end[thread]));
    if (thread % 32 == 0) atomicXor(&block_sum, sum);
    __syncthreads();
  }
  if (thread >= 32) return false;

  if (own > 0) {
    const std::uint32_t factor = (rounds_after >> thread & 1) != 0 ? powers.rounds[thread] : one;
    const std::uint32_t part = multiply(block_sum, across_warp(factor, multiply));
    if (thread == 0) atomicXor(&state.crc, part);
  }
  __threadfence();
  const bool last = thread == 0 && atomicAdd(&state.parts_done, 1) == gridDim.x - 1;
  __threadfence();
  return __any_sync(whole_warp, last);
}

__device__ std::int64_t checked_words(const Header& header) {
  return (header.flags & codec::has_checksum) != 0 ? (header.packed_bytes - codec::header_bytes) / 4
                                                   : 0;
}

__device__ std::uint32_t body_crc(const RecordState& state, std::int64_t words) {
  return words == 0 ? 0 : ~*static_cast<const volatile std::uint32_t*>(&state.crc);
}

/// By one warp, of the header with this in place of its body's checksum.
__device__ std::uint32_t header_crc(const Header& header, std::uint32_t of_body) {
  constexpr int words = offsetof(Header, header_crc) / 4;
  const int lane = static_cast<int>(threadIdx.x);
  std::uint32_t part = 0;
  if (lane < words) {
    const std::uint32_t word =
        lane == words - 1 ? of_body : reinterpret_cast<const std::uint32_t*>(&header)[lane];
    part = multiply(lane == 0 ? ~word : word, powers.to_end[crc_threads - words + lane]);
  }
  return ~warp_xor(part);
}

__global__ void __launch_bounds__(crc_threads) seal_records(RecordState* records) {
  RecordState& state = records[blockIdx.y];
  auto& header = *reinterpret_cast<Header*>(state.record);
  const std::int64_t words = checked_words(header);
  if (!add_body(state, words)) return;
  const std::uint32_t of_body = body_crc(state, words);
  const std::uint32_t of_header = header_crc(header, of_body);
  if (threadIdx.x != 0) return;
  header.body_crc = of_body;
  header.header_crc = of_header;
  state.outcome->bytes = header.packed_bytes;
}

/// What stands in the way of reading the header.
__device__ Fault fault_in_start(const RecordState& state) {
  const std::uint32_t magic = state.room < 4 ? 0 : *reinterpret_cast<std::uint32_t*>(state.record);
  if (magic != codec::frame_magic && magic != codec::skippable_magic) return Fault::not_a_record;
  return state.room < codec::header_bytes ? Fault::cut_short : Fault::none;
}

__device__ Fault fault_in_length(const Header& header, std::int64_t room) {
  if (header.packed_bytes < codec::header_bytes ||
      header.packed_bytes % codec::record_alignment != 0) {
    return Fault::bad_header;
  }
  return header.packed_bytes > room ? Fault::cut_short : Fault::none;
}

__global__ void __launch_bounds__(crc_threads) verify_records(RecordState* records) {
  RecordState& state = records[blockIdx.y];
  const auto& header = *reinterpret_cast<const Header*>(state.record);
  Fault fault = fault_in_start(state);
  const bool has_header = fault == Fault::none;
  if (has_header) fault = fault_in_length(header, state.room);
  const std::int64_t words = fault == Fault::none ? checked_words(header) : 0;
  if (!add_body(state, words)) return;

  if (has_header) {
    if (header_crc(header, header.body_crc) != header.header_crc || header.version == 0) {
      fault = Fault::bad_header;
    } else if (header.version > codec::format_version) {
      fault = Fault::later_version;
    } else if (fault == Fault::none && (header.flags & codec::has_checksum) != 0 &&
               body_crc(state, words) != header.body_crc) {
      fault = Fault::bad_checksum;
    }
  }
  if (threadIdx.x != 0) return;
  state.fault = fault;
  *state.outcome = {fault == Fault::none ? header.unpacked_bytes : 0, fault};
}

cudaError_t launch_over(void (*kernel)(RecordState*), RecordState* records, int count,
                        std::int64_t most_bytes, cudaStream_t stream) {
  constexpr int most_rows = 65535;
  // About one wave of blocks, as each has a fixed cost in products.
  const std::int64_t parts = std::clamp<std::int64_t>(most_bytes >> 16, 1, 1 + 1024 / count);
  for (int first = 0; first < count; first += most_rows) {
    kernel<<<dim3(parts, std::min(count - first, most_rows)), crc_threads, 0, stream>>>(records +
                                                                                        first);
  }
  return cudaGetLastError();
}

}  // namespace

cudaError_t launch_seal(RecordState* records, int count, std::int64_t most_bytes,
                        cudaStream_t stream) {
  return launch_over(seal_records, records, count, most_bytes, stream);
}

cudaError_t launch_verify(RecordState* records, int count, std::int64_t most_bytes,
                          cudaStream_t stream) {
  return launch_over(verify_records, records, count, most_bytes, stream);
}

}  // namespace framewell::cuda
