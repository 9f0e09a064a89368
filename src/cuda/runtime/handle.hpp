#pragma once

#include <memory>
#include <type_traits>

namespace framewell::cuda {

template <auto destroy>
struct Destroyer {
  template <typename T>
  void operator()(T* handle) const noexcept {
    static_cast<void>(destroy(handle));  // It fails only on a lost GPU, which others report.
  }
};

/// Move-only owner of any handle of CUDA or its libraries.
template <typename Raw, auto destroy>
using Handle = std::unique_ptr<std::remove_pointer_t<Raw>, Destroyer<destroy>>;

}  // namespace framewell::cuda
