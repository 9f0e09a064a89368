#pragma once

#include <mutex>
#include <string>

#include "cuda/ops/plan.hpp"
#include "cuda/runtime/handle.hpp"

namespace framewell::cuda {

/// For a compute capability such as 90, with the prelude before the text. Needs no GPU.
std::string compile_kernel(const std::string& text, int capability);

/// A compiled kernel named `step`. Safe from any thread.
class MachineCode {
 public:
  MachineCode(std::string code, int capability, int threads, int shared_bytes);

  const std::string& bytes() const { return code_; }
  /// Its parameters are the launch's operands, items and overflow.
  void enqueue(const Launch& launch, dim3 grid) const;
  int blocks_per_processor() const;

 private:
  cudaKernel_t loaded() const;

  std::string code_;
  int capability_;
  int threads_;
  int shared_bytes_;
  mutable std::once_flag once_;
  mutable Handle<cudaLibrary_t, cudaLibraryUnload> library_;
  mutable cudaKernel_t kernel_ = nullptr;
};

}  // namespace framewell::cuda
