#include "cuda/ops/kernel.hpp"

#include <nvrtc.h>

#include <array>
#include <mutex>

#include "core/fail.hpp"
#include "cuda/ops/kernel_prelude.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/handle.hpp"

namespace framewell::cuda {
namespace {

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) {
    fail(ErrorCode::internal, "NVRTC failed: {}", nvrtcGetErrorString(status));
  }
}

nvrtcResult destroy_program(nvrtcProgram program) { return nvrtcDestroyProgram(&program); }

class Kernel final : public Plan {
 public:
  Kernel(std::string code, std::int64_t blocks) : code_(std::move(code)), blocks_(blocks) {}

  std::string name() const override { return "generated"; }
  std::string save() const override { return code_; }

  void enqueue(const Launch& launch) const override {
    if (blocks_ == 0) return;
    std::call_once(loaded_, [this] { load(); });
    std::vector<void*> arguments;
    for (void* const& operand : launch.operands) arguments.push_back(const_cast<void**>(&operand));
    const dim3 grid(static_cast<unsigned>(blocks_), static_cast<unsigned>(launch.items));
    cuda::check(cudaLaunchKernel(kernel_, grid, block_threads, arguments.data(), 0, launch.stream),
                "launching a generated kernel");
  }

 private:
  /// At the first launch, since the driver keeps some heap for good for each thread that loads a
  /// library, and the threads that build plans are new for each model.
  void load() const {
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, code_.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
          "loading a generated kernel");
    library_.reset(library);
    check(cudaLibraryGetKernel(&kernel_, library, "step"), "loading a generated kernel");
  }

  std::string code_;
  std::int64_t blocks_;
  mutable std::once_flag loaded_;
  mutable Handle<cudaLibrary_t, cudaLibraryUnload> library_;
  mutable cudaKernel_t kernel_ = nullptr;
};

}  // namespace

std::string compile_kernel(const std::string& text, int capability) {
  const std::string source = std::string(kernel_prelude) + text;
  nvrtcProgram raw = nullptr;
  check_nvrtc(nvrtcCreateProgram(&raw, source.c_str(), "step.cu", 0, nullptr, nullptr));
  const Handle<nvrtcProgram, destroy_program> program(raw);

  const std::string target = fmt::format("--gpu-architecture=sm_{}", capability);
  const std::array options{target.c_str(), "--std=c++17", "--minimal", "--disable-warnings"};
  std::size_t size = 0;
  if (nvrtcCompileProgram(raw, options.size(), options.data()) != NVRTC_SUCCESS) {
    check_nvrtc(nvrtcGetProgramLogSize(raw, &size));
    std::string log(size, '\0');
    check_nvrtc(nvrtcGetProgramLog(raw, log.data()));
    fail(ErrorCode::internal, "NVRTC cannot compile a generated kernel: {}", log.c_str());
  }
  check_nvrtc(nvrtcGetCUBINSize(raw, &size));
  std::string code(size, '\0');
  check_nvrtc(nvrtcGetCUBIN(raw, code.data()));
  return code;
}

Recipe kernel_recipe(KernelSource source, int capability) {
  const auto restore = [blocks = source.blocks](Libraries& /*unused*/, const std::string& code) {
    return Plans{std::make_shared<Kernel>(code, blocks)};
  };
  const auto build = [=, text = source.text](Libraries& libraries) {
    return restore(libraries, compile_kernel(text, capability));
  };
  return {std::string(kernel_prelude) + source.text, std::move(source.operands), build, restore};
}

}  // namespace framewell::cuda
