#pragma once

#include "codec/coder.hpp"

namespace framewell::codec {

std::unique_ptr<Coder> make_cpu_frame_coder();

}  // namespace framewell::codec
