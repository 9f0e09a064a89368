#pragma once

#include <cublasLt.h>
#include <cudnn.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/runtime/handle.hpp"

namespace framewell::cuda {

void check(cudnnStatus_t status, std::string_view doing);
void check(cublasStatus_t status, std::string_view doing);

/// Of the driver, cuDNN, cuBLAS and NVRTC as they were loaded.
std::string library_versions();

/// Handles for one thread at a time.
struct Libraries {
  Handle<cudnnHandle_t, cudnnDestroy> cudnn;
  Handle<cublasLtHandle_t, cublasLtDestroy> blas;
};

/// Lends handles, and keeps them: plans refer to the handle that built them, and destroying one
/// may synchronise the device. Use it, and destroy it, with the GPU current.
class LibraryPool {
 public:
  /// Goes back to the pool, which must outlive it, when its last copy goes.
  std::shared_ptr<Libraries> borrow();

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Libraries>> idle_;
};

}  // namespace framewell::cuda
