#pragma once

#include <cuda_runtime_api.h>
#include <nvcomp/shared_types.h>

#include <cstddef>
#include <memory>

#include <framewell/pack.hpp>

namespace framewell::cuda {

/// What nvCOMP works on at once: an array in GPU memory for each thing that it knows of a chunk.
struct ChunkBatch {
  int count = 0;
  std::size_t largest = 0;  ///< No chunk's contents are larger.
  const void** inputs = nullptr;
  std::size_t* input_bytes = nullptr;
  void** outputs = nullptr;
  std::size_t* output_room = nullptr;  ///< For unpacking.
  std::size_t* output_bytes = nullptr;
  nvcompStatus_t* statuses = nullptr;
  std::byte* temp = nullptr;
  std::size_t temp_bytes = 0;
};

/// One of nvCOMP's codecs. Call it with the GPU's context current.
class Nvcomp {
 public:
  /// Enough for all that it is given in scratch memory.
  static constexpr std::size_t scratch_alignment = 256;

  /// Throws ErrorCode::device_unavailable, with the reason.
  static std::unique_ptr<Nvcomp> open(Codec codec);

  Nvcomp() = default;
  Nvcomp(const Nvcomp&) = delete;
  Nvcomp& operator=(const Nvcomp&) = delete;
  virtual ~Nvcomp() = default;

  /// For packing. Unpacking reads and writes at any address.
  virtual std::size_t input_alignment() const = 0;
  virtual std::size_t packed_bound(std::size_t bytes) const = 0;
  /// These two need only the batch's `count` and `largest`.
  virtual std::size_t temp_to_pack(const ChunkBatch& batch) const = 0;
  virtual std::size_t temp_to_unpack(const ChunkBatch& batch) const = 0;

  virtual void pack(const ChunkBatch& batch, cudaStream_t stream) const = 0;
  /// Its behaviour on damaged chunks is undefined.
  virtual void unpack(const ChunkBatch& batch, cudaStream_t stream) const = 0;
};

}  // namespace framewell::cuda
