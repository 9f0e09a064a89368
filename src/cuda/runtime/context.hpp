#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

namespace framewell::cuda {

class Gpu;

/// A function of the driver's interface. Linking to one would need a driver to load the module.
void* driver_symbol(const char* name);

template <typename Function>
Function* driver_function(const char* name) {
  return reinterpret_cast<Function*>(driver_symbol(name));
}

/// A share in a GPU's primary context, which is the one that PyTorch and most programs use too.
/// It stays when the last share goes.
class Context {
 public:
  struct Holders {
    bool any = false;  ///< The context exists.
    int objects = 0;
  };

  static Holders holders(int ordinal);
  /// Destroys it, unless a share is alive. Letting go would not be enough: CUDA's runtime, cuDNN
  /// and cuBLAS each retain it at their first use, and never release it.
  static void reset(int ordinal);

  explicit Context(int ordinal);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  CUcontext native() const noexcept { return context_; }

 private:
  friend class Current;

  decltype(&cuCtxGetCurrent) get_current_;
  decltype(&cuCtxSetCurrent) set_current_;
  int ordinal_;
  CUcontext context_ = nullptr;
};

/// Makes the GPU's context current, and puts back whatever the thread had. Needed around direct
/// calls of CUDA and its libraries; Device, Stream and Event do it themselves.
///
/// Meanwhile the thread ignores other threads' graph captures. By default a global one, as PyTorch
/// makes, would forbid it to allocate or even to query an event.
class Current {
 public:
  explicit Current(const Gpu& gpu) noexcept;
  explicit Current(const Context& context) noexcept;
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current();

 private:
  decltype(&cuCtxSetCurrent) set_current_;
  CUcontext previous_ = nullptr;
  bool switched_ = false;
  cudaStreamCaptureMode capture_mode_ = cudaStreamCaptureModeThreadLocal;
};

}  // namespace framewell::cuda
