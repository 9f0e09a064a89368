#include "cuda/codec/chunks/nvcomp.hpp"

#include <nvcomp/lz4.h>
#include <nvcomp/zstd.h>

#include <algorithm>
#include <type_traits>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "cuda/runtime/check.hpp"

namespace framewell::cuda {
namespace {

// Version 6 renames the calls that size temporary memory, and gives them another argument.
static_assert(NVCOMP_VER_MAJOR == 5);
constexpr const char* nvcomp_library = "libnvcomp.so.5";

// The header's comments give Zstandard this limit too, though its own constant is 2 GiB.
static_assert(limits::pack_chunk_bytes <= nvcompLZ4CompressionMaxAllowedChunkSize);

template <typename Function>
Function* nvcomp_function(const char* name) {
  return reinterpret_cast<Function*>(
      os::load_symbol(nvcomp_library, name, ErrorCode::device_unavailable));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is declared
#define FRAMEWELL_NVCOMP_CALL(member, name) \
  std::add_pointer_t<decltype(name)> member = nvcomp_function<decltype(name)>(#name)
// NOLINTEND(bugprone-macro-parentheses)
#define FRAMEWELL_NVCOMP_CALLS(Calls, codec)                                                     \
  struct Calls {                                                                                 \
    nvcompBatched##codec##CompressOpts_t packing = nvcompBatched##codec##CompressDefaultOpts;    \
    nvcompBatched##codec##DecompressOpts_t unpacking{.backend = NVCOMP_DECOMPRESS_BACKEND_CUDA}; \
    FRAMEWELL_NVCOMP_CALL(pack_alignments, nvcompBatched##codec##CompressGetRequiredAlignments); \
    FRAMEWELL_NVCOMP_CALL(bound, nvcompBatched##codec##CompressGetMaxOutputChunkSize);           \
    FRAMEWELL_NVCOMP_CALL(pack_temp, nvcompBatched##codec##CompressGetTempSizeAsync);            \
    FRAMEWELL_NVCOMP_CALL(pack, nvcompBatched##codec##CompressAsync);                            \
    FRAMEWELL_NVCOMP_CALL(unpack_alignments,                                                     \
                          nvcompBatched##codec##DecompressGetRequiredAlignments);                \
    FRAMEWELL_NVCOMP_CALL(unpack_temp, nvcompBatched##codec##DecompressGetTempSizeAsync);        \
    FRAMEWELL_NVCOMP_CALL(unpack, nvcompBatched##codec##DecompressAsync);                        \
  }

// The hardware engine of later GPUs reports no failure, and wants memory allocated for it.
FRAMEWELL_NVCOMP_CALLS(Lz4Calls, LZ4);
FRAMEWELL_NVCOMP_CALLS(ZstdCalls, Zstd);

void check_nvcomp(nvcompStatus_t status, std::string_view doing) {
  if (status == nvcompSuccess) return;
  // It hides CUDA's reason. This finds a lost GPU's, which stays.
  if (status == nvcompErrorCudaError) check(cudaFree(nullptr), doing);
  fail(ErrorCode::internal, "nvCOMP failed with status {} while {}", static_cast<int>(status),
       doing);
}

template <typename Calls>
class NvcompCodec final : public Nvcomp {
 public:
  NvcompCodec() {
    nvcompAlignmentRequirements_t back{};
    check_nvcomp(calls_.pack_alignments(calls_.packing, &alignments_), "starting");
    check_nvcomp(calls_.unpack_alignments(calls_.unpacking, &back), "starting");
    if (back.input != 1 || back.output != 1 ||
        std::max({alignments_.input, alignments_.output, alignments_.temp, back.temp}) >
            scratch_alignment) {
      fail(ErrorCode::device_unavailable, "this {} needs alignments that records do not have",
           nvcomp_library);
    }
  }

  std::size_t input_alignment() const override { return alignments_.input; }

  std::size_t packed_bound(std::size_t bytes) const override {
    std::size_t bound = 0;
    check_nvcomp(calls_.bound(bytes, calls_.packing, &bound), "sizing a chunk");
    return bound;
  }

  std::size_t temp_to_pack(const ChunkBatch& batch) const override {
    return temp_for(batch, calls_.pack_temp, calls_.packing);
  }

  std::size_t temp_to_unpack(const ChunkBatch& batch) const override {
    return temp_for(batch, calls_.unpack_temp, calls_.unpacking);
  }

  void pack(const ChunkBatch& batch, cudaStream_t stream) const override {
    check_nvcomp(calls_.pack(batch.inputs, batch.input_bytes, batch.largest, batch.count,
                             batch.temp, batch.temp_bytes, batch.outputs, batch.output_bytes,
                             calls_.packing, batch.statuses, stream),
                 "packing");
  }

  void unpack(const ChunkBatch& batch, cudaStream_t stream) const override {
    check_nvcomp(calls_.unpack(batch.inputs, batch.input_bytes, batch.output_room,
                               batch.output_bytes, batch.count, batch.temp, batch.temp_bytes,
                               batch.outputs, calls_.unpacking, batch.statuses, stream),
                 "unpacking");
  }

 private:
  static std::size_t temp_for(const ChunkBatch& batch, auto* ask, const auto& options) {
    std::size_t bytes = 0;
    check_nvcomp(ask(batch.count, batch.largest, options, &bytes, batch.count * batch.largest),
                 "sizing its scratch memory");
    return bytes;
  }

  Calls calls_;
  nvcompAlignmentRequirements_t alignments_{};
};

}  // namespace

std::unique_ptr<Nvcomp> Nvcomp::open(Codec codec) {
  if (codec == Codec::lz4) return std::make_unique<NvcompCodec<Lz4Calls>>();
  return std::make_unique<NvcompCodec<ZstdCalls>>();
}

}  // namespace framewell::cuda
