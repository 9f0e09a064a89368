#include "cuda/ops/machine_code.hpp"

#include <nvrtc.h>

#include <array>

#include "core/fail.hpp"
#include "cuda/ops/kernel_prelude.hpp"
#include "cuda/runtime/check.hpp"

namespace framewell::cuda {
namespace {

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) {
    fail(ErrorCode::internal, "NVRTC failed: {}", nvrtcGetErrorString(status));
  }
}

nvrtcResult destroy_program(nvrtcProgram program) { return nvrtcDestroyProgram(&program); }

}  // namespace

std::string compile_kernel(const std::string& text, int capability) {
  const std::string source = std::string(kernel_prelude) + text;
  nvrtcProgram raw = nullptr;
  check_nvrtc(nvrtcCreateProgram(&raw, source.c_str(), "step.cu", 0, nullptr, nullptr));
  const Handle<nvrtcProgram, destroy_program> program(raw);

  // Only the "a" target has Hopper's own matrix instructions.
  const std::string target =
      fmt::format("--gpu-architecture=sm_{}{}", capability, capability == 90 ? "a" : "");
  const std::array options{target.c_str(), "--std=c++17", "--minimal", "-default-device",
                           "--disable-warnings"};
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

MachineCode::MachineCode(std::string code, int capability, int threads, int shared_bytes)
    : code_(std::move(code)),
      capability_(capability),
      threads_(threads),
      shared_bytes_(shared_bytes) {}

/// At the first launch, since the driver keeps some heap for good for each thread that loads a
/// library, and the threads that build plans are new for each model.
cudaKernel_t MachineCode::loaded() const {
  std::call_once(once_, [this] {
    constexpr std::string_view doing = "loading a generated kernel";
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, code_.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
          doing);
    library_.reset(library);
    check(cudaLibraryGetKernel(&kernel_, library, "step"), doing);
    if (shared_bytes_ == 0) return;
    check(cudaFuncSetAttribute(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes_),
          doing);
  });
  return kernel_;
}

void MachineCode::enqueue(const Launch& launch, dim3 grid) const {
  std::vector<void*> arguments;
  for (void* const& operand : launch.operands) arguments.push_back(const_cast<void**>(&operand));
  arguments.push_back(const_cast<int*>(&launch.items));
  arguments.push_back(const_cast<unsigned**>(&launch.overflow));
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = grid,
                                  .blockDim = dim3(threads_),
                                  .dynamicSmemBytes = static_cast<std::size_t>(shared_bytes_),
                                  .stream = launch.stream,
                                  .attrs = &early,
                                  .numAttrs = capability_ >= 90 ? 1U : 0U};
  check(cudaLaunchKernelExC(&config, loaded(), arguments.data()), "launching a generated kernel");
}

int MachineCode::blocks_per_processor() const {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, loaded(), threads_, shared_bytes_),
        "sizing a generated kernel's grid");
  return blocks;
}

}  // namespace framewell::cuda
