#pragma once

#include "codec/coder.hpp"
#include "cuda/runtime/gpu.hpp"

namespace framewell::cuda {

std::unique_ptr<codec::Coder> make_frame_coder(std::shared_ptr<Gpu> gpu);

}  // namespace framewell::cuda
